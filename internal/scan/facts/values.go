package facts

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Values is what an expression may be.
type Values struct {
	h    *heap.Solution
	cell heap.Cell
}

func (v Values) may(kinds heap.Kinds) bool { return v.h.Holds(v.cell, kinds) }

// only passes over the values that say nothing of what the author meant.
func (v Values) only(kinds heap.Kinds) bool {
	return v.may(kinds) && !v.may(heap.All&^kinds&^(heap.Weak&^heap.Blurs))
}

// MayBeOrdinary reports whether one of the values is an object that is no built-in, or was blurred.
func (v Values) MayBeOrdinary() bool { return v.may(heap.Allocated | heap.Blurs) }

// MayBeCode reports whether one of the values is a text or data, and none was blurred.
func (v Values) MayBeCode() bool { return v.may(heap.Texts|heap.Data) && !v.may(heap.Blurs) }

// MayStartAtRunTime reports whether one of the values is data, a URL object, or a text of which not even the host is written.
func (v Values) MayStartAtRunTime() bool {
	return v.may(heap.Data|heap.Mixers) || slices.ContainsFunc(v.Texts(), func(text Text) bool {
		return strings.HasPrefix(text.Value, Hole) || strings.Contains(plugin.SplitURL(text.Value).Host, Hole) && EndpointOf(text.Value) == nil
	})
}

// MayBeFunction reports whether one of the values is a function that is no built-in.
func (v Values) MayBeFunction() bool { return v.may(heap.Functions) }

// Among reports whether a number is written as the value, or as one of two, such as a shift and its opposite.
func (v Values) Among(number float64) bool {
	values := v.h.Values(v.cell)
	return len(values) <= 2 && slices.ContainsFunc(values, func(value heap.Value) bool {
		held, known := v.h.NumberOf(value)
		return known && held == number
	})
}

// Texts returns those of the values that are texts.
func (v Values) Texts() (texts []Text) {
	for _, value := range v.h.Values(v.cell) {
		if value.In(heap.Texts) {
			texts = append(texts, Text{v.h.Text(value).Site, v.h.Text(value).Value})
		}
	}
	return texts
}

// Properties yields what is written on those of the values that are plain objects, and are made in a scope.
func (v Values) Properties(made Scope) iter.Seq2[string, Values] {
	return func(yield func(string, Values) bool) {
		for _, value := range v.h.Values(v.cell) {
			if !value.In(heap.Records) || !made(v.h.Object(value).Site) {
				continue
			}
			for name, c := range v.h.Written(v.h.Object(value)) {
				if !yield(name, Values{v.h, c}) {
					return
				}
			}
		}
	}
}

// maxFed bounds the search of Feeds.
const maxFed = 256

// Feeds returns a test for whether other values are computed from these, not far off.
func (v Values) Feeds() func(Values) bool {
	fed := cellsNear(v.h, v.cell, maxFed, func(_ heap.Cell, labels heap.Kinds) bool { return labels&heap.Derives != 0 })
	return func(other Values) bool { return fed[other.cell] }
}

// cellsNear returns the cells that the edges which follows picks lead to from start, and stops once it has limit of them.
func cellsNear(h *heap.Solution, start heap.Cell, limit int, follows func(to heap.Cell, labels heap.Kinds) bool) map[heap.Cell]bool {
	seen := map[heap.Cell]bool{start: true}
	// A level is taken whole, so that the order of the edges cannot matter.
	for level := []heap.Cell{start}; len(level) > 0 && len(seen) < limit; {
		var next []heap.Cell
		for _, c := range level {
			for to, labels := range h.Edges(c) {
				if !seen[to] && follows(to, labels) {
					seen[to], next = true, append(next, to)
				}
			}
		}
		level = next
	}
	return seen
}

// Operation is a concatenation, a sum, a difference or a remainder.
type Operation struct {
	Site
	Op       syntax.Op
	Operands []Values
	Result   Values
}

// Operations returns those of which keep picks an operand.
func (p *Plugin) Operations(keep func(syntax.Op, Values) bool) (operations []Operation) {
	h := p.flow.Solution
	for _, o := range h.Operations {
		if o.Module != nil && slices.ContainsFunc(o.Operands, func(c heap.Cell) bool { return keep(o.Op, Values{h, c}) }) {
			operation := Operation{Site: o.Site, Op: o.Op, Result: Values{h, o.Result}}
			for _, c := range o.Operands {
				operation.Operands = append(operation.Operands, Values{h, c})
			}
			operations = append(operations, operation)
		}
	}
	slices.SortFunc(operations, func(a, b Operation) int { return cmp.Or(a.Compare(b.Site), cmp.Compare(a.Op, b.Op)) })
	return operations
}
