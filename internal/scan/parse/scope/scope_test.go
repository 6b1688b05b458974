package scope_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/parse/scope"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// esbuild numbers a name that shadows another. Taking the number off leaves the shadowing for Resolve to work out.
var numbered = regexp.MustCompile(`^x\d+$`)

// resolve returns the bindings of some code, and each place where it names x.
func resolve(t *testing.T, code string) (table *scope.Table, places []syntax.ID) {
	t.Helper()
	tree, fault := syntax.Parse("a.js", code)
	if fault != nil {
		t.Fatalf("%s: %s", code, fault.Reason)
	}
	for n := range syntax.ID(len(tree.Nodes)) {
		if kind := tree.Kind(n); kind != syntax.Identifier && kind != syntax.Shorthand {
			continue
		}
		if numbered.MatchString(tree.Text(n)) {
			tree.Nodes[n].End = tree.Nodes[n].Start + 1
		}
		if tree.Text(n) == "x" {
			places = append(places, n)
		}
	}
	return scope.Resolve(tree), places
}

// Each case lists, for every x in turn, which x declares it, counting from 0. A global is "-".
func TestNamesFindTheirDeclarations(t *testing.T) {
	for topic, cases := range map[string]map[string]string{
		"hoisting": {
			"f(x); var x = 1;":                              "1 1",
			"x(); function x() {}":                          "1 1",
			"f(x); if (a) { try { var x = 1; } catch {} }":  "1 1",
			"for (var x in a); f(x);":                       "0 0",
			"switch (a) { case 1: var x = 1; } f(x);":       "0 0",
			"function g() { var x = 1; } f(x);":             "0 -",
			"class A { static { var x = 1; f(x); } } f(x);": "0 0 -",
			"f(() => x); export const x = 1;":               "1 1",
			"f(x); import { a as x } from 'a';":             "1 1",
			"import * as x from 'a'; f(x);":                 "0 0",
			"{ function x() {} x(); } x(); export {};":      "0 0 -",
		},
		"blocks": {
			"{ let x = a; f(x); } f(x);":                           "0 0 -",
			"for (let x = 0; x < 1; ) f(x); f(x);":                 "0 0 0 -",
			"for (const x of a) f(x); f(x);":                       "0 0 -",
			"switch (x) { case 1: let x = a; default: f(x); } x()": "- 1 1 -",
		},
		"shadowing": {
			"let x = a; { f(x); let x = b; } f(x);":           "0 2 2 0",
			"let x = a; function g() { var x = b; x(); } x()": "0 1 1 0",
			"let x = a; f({ x }, { x: 1 }, a.x);":             "0 0",
		},
		"patterns": {
			"const { x } = a; f(x);":             "0 0",
			"const { k: [, x = 1] } = a; f(x);":  "0 0",
			"const [...x] = a; f(x);":            "0 0",
			"const { k, ...x } = a; f(x);":       "0 0",
			"const { x: k } = a; f(x);":          "-",
			"const { [x]: k, l = x } = a; f(x);": "- - -",
		},
		"parameters": {
			"f(x => x, x);": "0 0 -",
			"function g({ k: [x] }, l = x) { f(x); } f(x)": "0 0 0 -",
			"function g(k = x) { var x = 1; f(x); }":       "- 1 1",
			"function g(x) { var x = 1; f(x); }":           "0 0 0",
			"f({ [x](x) { f(x); } });":                     "- 1 1",
		},
		"catch": {
			"try { f(x); } catch (x) { f(x); } finally { f(x); }": "- 1 1 -",
			"try { f(); } catch ({ k: x }) { f(x); } f(x);":       "0 0 -",
		},
		"class and function names": {
			"f(function x() { x(); }); x();":       "0 0 -",
			"f(function x(x) { x(); });":           "0 1 1",
			"f(class x { m() { x(); } }); x();":    "0 0 -",
			"class x { m() { x(); } } x();":        "0 0 0",
			"f(class extends x { x() { x(); } });": "- -",
		},
	} {
		for code, want := range cases {
			table, places := resolve(t, code)
			var got []string
			for _, n := range places {
				if binding, declared := table.Lookup(n); declared {
					got = append(got, fmt.Sprint(slices.Index(places, binding.Declaration)))
				} else {
					got = append(got, "-")
				}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s: %s: got %v, want %s", topic, code, got, want)
			}
		}
	}
}

// expect checks one property of the binding that the first x means.
func expect(t *testing.T, property func(scope.Binding) bool, cases map[string]bool) {
	t.Helper()
	for code, want := range cases {
		table, places := resolve(t, code)
		if binding, declared := table.Lookup(places[0]); !declared || property(binding) != want {
			t.Errorf("%s: got %+v, want the property to be %t", code, binding, want)
		}
	}
}

func TestReassigned(t *testing.T) {
	expect(t, func(b scope.Binding) bool { return b.Reassigned }, map[string]bool{
		"let x = a; x = b;":             true,
		"let x = a; x ||= b;":           true,
		"let x = a; f(() => x++);":      true,
		"let x = a; [{ k: x }] = b;":    true,
		"let x = a; ({ x = 1 } = b);":   true,
		"let x = a; for (x of b);":      true,
		"var x = a; var x = b;":         true,
		"function x() {} x = b;":        true,
		"let x = a; x.k = b; b[x] = x;": false,
		"let x = a; [k = x] = b;":       false,
		"let x = a; f((x) => x = b);":   false,
		"for (const x of a) f(x);":      false,
	})
}

func TestMayBeUnset(t *testing.T) {
	expect(t, func(b scope.Binding) bool { return b.MayBeUnset }, map[string]bool{
		"f(x); var x = a;":                       true,
		"if (a) { var x = b; } f(x);":            true,
		"var x; f(x);":                           true,
		"g(); var x = a; function g() { f(x); }": true,
		"var x = a; g(); function g() { f(x); }": false,
		"export var x = a; f(x);":                false,
		"f(() => x); let x = a;":                 false,
	})
}

func TestBindingsKnowTheirPlace(t *testing.T) {
	table, places := resolve(t, "let a = b; f((k) => (l, m) => { f(x); { let n = b; var x = n; } f(x); });")
	want := scope.Binding{Declaration: places[1], FirstUse: places[0], LastUse: places[2], Depth: 2, Slot: 2, Var: true, MayBeUnset: true}
	if got, _ := table.Lookup(places[0]); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
