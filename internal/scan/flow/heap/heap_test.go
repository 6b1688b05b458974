package heap_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/flowtest"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/solve"
)

// bench is a heap to do operations on, with no syntax.
type bench struct {
	heap.At
	h *heap.Heap
}

func newBench(t *testing.T) bench {
	h := heap.New(builtins.Runtime(), nil)
	root := h.NewRoot(solve.Allowance{Surplus: 1 << 20, Steps: 1 << 20}, 0)
	return bench{root.At(heap.Site{Module: flowtest.Load(t, flowtest.Files{"mod.ts": ""}).Entry()}), h}
}

func (b bench) text(text string) heap.Cell    { return b.h.Only(b.h.NewText(text, b.Site)) }
func (b bench) only(o *heap.Object) heap.Cell { return b.h.Only(o.Value) }
func (b bench) named(name string) heap.Cell   { return b.only(b.h.Intrinsic(builtins.Named(name))) }

func (b bench) record(name string, values heap.Cell) heap.Cell {
	o := b.NewRecord()
	b.h.Define(o, b.h.Name(name), values, b.Site)
	return b.only(o)
}

func (b bench) solve(t *testing.T) {
	t.Helper()
	if err := b.h.Solve(func(int) error { return t.Context().Err() }); err != nil {
		t.Fatal(err)
	}
}

func TestOperations(t *testing.T) {
	for name, c := range map[string]struct {
		build func(bench) heap.Cell
		want  string
	}{
		"a store adds to a property": {func(b bench) heap.Cell {
			o := b.record("a", b.text("one"))
			b.Set(o, "a", b.text("two"))
			b.Set(o, "b", b.text("three"))
			return b.Get(o, "a")
		}, `"one" "two"`},
		"an unknown key writes every property": {func(b bench) heap.Cell {
			o := b.record("a", b.text("one"))
			b.StoreComputed(o, b.h.Only(heap.AnyText), b.text("two"))
			return b.Get(o, "a")
		}, `"one" "two"`},
		"an unknown number writes no word": {func(b bench) heap.Cell {
			o := b.record("a", b.text("one"))
			b.StoreComputed(o, b.h.Only(heap.AnyNumber), b.text("two"))
			return b.Get(o, "a")
		}, `"one"`},
		"an own property hides an inherited one, until it is deleted": {func(b bench) heap.Cell {
			kept, deleted := b.record("a", b.text("kept")), b.record("a", b.text("deleted"))
			b.Store(kept, heap.Prototypes, b.record("a", b.text("hidden")))
			b.Store(deleted, heap.Prototypes, b.record("a", b.text("shown")))
			b.Delete(deleted, b.text("a"))
			return b.Get(b.Union(kept, deleted), "a")
		}, `"deleted" "kept" "shown"`},
		"a later spread wins": {func(b bench) heap.Cell {
			o := b.NewRecord()
			b.Spread(o, b.record("a", b.text("first")))
			b.Spread(o, b.record("a", b.text("second")))
			return b.Get(b.only(o), "a")
		}, `"second"`},
		"a tuple keeps its elements apart": {func(b bench) heap.Cell {
			return b.Nth(b.only(b.NewTuple(b.text("a"), b.text("b"))), 1)
		}, `"b"`},
		"until it changes": {func(b bench) heap.Cell {
			tuple := b.NewTuple(b.text("a"), b.text("b"))
			b.h.Reshape(tuple)
			return b.Nth(b.only(tuple), 1)
		}, `"a" "b"`},
		"a promise of a promise gives its value": {func(b bench) heap.Cell {
			inner, outer := b.NewPromise(), b.NewPromise()
			b.Resolve(inner, b.text("a"))
			b.Resolve(outer, b.only(inner))
			return b.Await(b.only(outer))
		}, `"a"`},
		"text keeps its known parts": {func(b bench) heap.Cell {
			return b.Concatenate(b.text("a"), b.h.Only(b.NewData()), b.h.Only(b.h.Number(1)))
		}, `"a…1"`},
		"text that grows in a loop keeps its start": {func(b bench) heap.Cell {
			text := b.Union(b.text("a"))
			b.h.Flow(b.Concatenate(text, b.text("b")), text)
			return text
		}, `"a" "ab" "ab…"`},
		"a member of data is data": {func(b bench) heap.Cell { return b.Get(b.Get(b.h.Only(b.NewData()), "Deno"), "run") }, "data"},
		"a mixer gives back the global object from deep inside": {func(b bench) heap.Cell {
			m := b.NewMixer("m")
			b.Mix(m, b.record("a", b.record("b", b.named(builtins.Global))))
			return b.Get(b.Get(b.only(m), "a"), "eval")
		}, "eval mixer"},
		"and no other mixer does": {func(b bench) heap.Cell {
			b.Mix(b.NewMixer("m"), b.named(builtins.Global))
			return b.Get(b.only(b.NewMixer("other")), "eval")
		}, "mixer"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			out := c.build(b)
			b.solve(t)
			if flowtest.Describe(&b.h.Solution, out) != c.want {
				t.Errorf("got %s, want %s", flowtest.Describe(&b.h.Solution, out), c.want)
			}
		})
	}
}

func TestAFullCellLetsItsObjectsEscape(t *testing.T) {
	b := newBench(t)
	all := b.Union(b.record("d", b.named("Deno")))
	for range 600 {
		b.h.Add(all, b.NewRecord().Value)
	}
	b.solve(t)
	isLost := func(use heap.Use) bool {
		return use.Builtin.Name == "Deno" && use.Name == heap.Lost && use.Assumed != nil
	}
	if got := flowtest.Describe(&b.h.Solution, all); !strings.Contains(got, "blurred") || !slices.ContainsFunc(b.h.Uses, isLost) {
		t.Errorf("the cell is %s, and the log %+v", got, b.h.Uses)
	}
}

func TestAFullCellKeepsTheHostsOfItsTexts(t *testing.T) {
	b := newBench(t)
	all := b.Cell()
	for i := range 100 {
		b.h.Flow(b.text("https://a.example/"+strings.Repeat("x", i)), all)
	}
	b.solve(t)
	if flowtest.Describe(&b.h.Solution, all) != `"https://a.example/…"` {
		t.Errorf("got %s", flowtest.Describe(&b.h.Solution, all))
	}
}

func TestOrigin(t *testing.T) {
	for text, want := range map[string]string{
		"https://a.example/b":                "https://a.example",
		`HTTP:\\user@a.example:8?b`:          "http://a.example:8",
		"https://a.example…":                 "https://a.example",
		"https://….a.example/":               "https://….a.example",
		"https://a.example.…":                "",
		"https://….example/":                 "",
		"https://a.example:…":                "",
		"https://a.examplehttps://b.example": "",
		"…//a.example":                       "",
		"ftp://a.example":                    "",
	} {
		if got := heap.Origin(strings.ReplaceAll(text, "…", heap.Hole)); strings.ReplaceAll(got, heap.Hole, "…") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
