// Package flowtest runs the analysis on source text, for tests.
package flowtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/worker"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// Files are the texts of a plugin's files, by name.
type Files map[string]string

// Load parses files, which must be valid.
func Load(t testing.TB, files Files) *modules.Program {
	t.Helper()
	content := map[string][]byte{}
	for name, text := range files {
		content[name] = []byte(text)
	}
	program := modules.Load(t.Context(), source.FromMemory(content), modules.AnyFile, modules.Packages{}, worker.NewPool(nil))
	for _, fault := range program.Faults() {
		t.Fatalf("%s: %s", fault.File.Name, fault.Reason)
	}
	return program
}

// Analyze analyses files.
func Analyze(t testing.TB, files Files) *flow.Result {
	t.Helper()
	result, err := flow.Analyze(t.Context(), Load(t, files), flow.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Cells returns those of the variables with a name.
func Cells(result *flow.Result, name string) (cells []heap.Cell) {
	for _, variable := range result.Variables {
		if variable.Module.Tree.Name(variable.Node) == name {
			cells = append(cells, variable.Cell)
		}
	}
	return cells
}

// Got returns what the variable `got` may be in a mod.ts, as Describe gives it.
func Got(t testing.TB, code string) string {
	t.Helper()
	result := Analyze(t, Files{"mod.ts": code})
	return Describe(result.Solution, Cells(result, "got")...)
}

// Describe lists the values of cells in order, but for undefined and those that the author is unlikely to mean.
// A text is quoted with … for a hole, a built-in is named, and any other object goes by its kind.
func Describe(h *heap.Solution, cells ...heap.Cell) string {
	var words []string
	for _, c := range cells {
		for _, v := range h.Values(c) {
			if !v.In(heap.Missing|heap.SpuriousValues|heap.Incidental) && v.In(heap.All) {
				words = append(words, describe(h, v))
			}
		}
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

func describe(h *heap.Solution, v heap.Value) string {
	if number, known := h.NumberOf(v); known {
		return fmt.Sprint(number)
	}
	switch {
	case v.In(heap.Texts):
		return `"` + strings.ReplaceAll(h.WholeText(v), heap.Hole, "…") + `"`
	case v.In(heap.Builtins):
		return h.Object(v).Builtin.Name
	}
	for kinds, word := range map[heap.Kinds]string{
		heap.Nullish: "null", heap.Booleans: "boolean", heap.Numbers: "number", heap.Symbols: "symbol", heap.Unknowns: "unknown",
		heap.Blurs:   "blurred",
		heap.Records: "object", heap.Promises: "promise", heap.Functions: "function", heap.Data: "data", heap.Mixers: "mixer",
	} {
		if v.In(kinds) {
			return word
		}
	}
	return "?"
}

// Expect checks Got for each piece of code.
func Expect(t *testing.T, cases map[string]string) {
	t.Helper()
	for code, want := range cases {
		t.Run(code, func(t *testing.T) {
			if got := Got(t, code); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
