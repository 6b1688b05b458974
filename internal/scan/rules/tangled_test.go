package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A library passes everything through a few helpers, until the analysis stops keeping values apart.
func TestTangledProgramsKeepTheirVerdicts(t *testing.T) {
	var library strings.Builder
	library.WriteString(`const seen = []; export const keep = (x) => (seen.push(x), seen[seen.length - 1]);
		export const clone = (x) => new x.constructor(x); keep("text"); keep(() => {}); keep(setTimeout);`)
	for i := range 600 {
		fmt.Fprintf(&library, "clone(keep({ a%d: keep(0).next, next: keep([%[1]d]) }))(keep(0));\n", i)
	}
	for line, want := range map[string][]string{
		"":                                   nil,
		"setTimeout(keep(() => {}));":        nil,
		"keep('../x'); import(keep(name));":  {"remote-import"},
		"setTimeout('run()');":               {"eval"},
		"keep(() => {}).constructor(x)();":   {"function-constructor"},
		"f = keep(x).constructor('run()');":  {"function-constructor"},
		"f = (() => {}).constructor(input);": {"function-constructor"},
		"keep({ d: Deno }).d.run();":         {"opaque-access"},
	} {
		got := firedRules(scan(t, map[string][]byte{"mod.ts": []byte(library.String() + line)}))
		// Where Deno was followed as well as lost, its member is named too.
		if got = slices.DeleteFunc(got, func(id string) bool { return id == "subprocess" }); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
