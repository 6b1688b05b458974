package facts

import (
	"cmp"
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Use is one thing that the plugin does with a built-in. heap.Use explains the fields.
type Use struct {
	Place
	Kind    heap.UseKind
	Builtin *heap.Builtin
	Name    string
	Operand Values
	// From is where a traced built-in was named or made.
	From Site
	// Loose is set if the built-in is only the `this` of a sloppy function that seems to be called without one.
	Loose bool
	// Call is nil unless the use is part of one.
	Call *Call
}

// Call is a call of a built-in.
type Call struct {
	Site
	// Member is the name after the dot, if the function is written as a member.
	Member            string
	New, HasArguments bool
	// Outside is set if the runtime makes it by itself, or code that is not followed does.
	Outside bool
	// Others are the kinds of what else the place calls.
	Others heap.Kinds
}

// Uses returns the uses that keep picks by their kind, their built-in and their Name.
func (p *Plugin) Uses(keep func(heap.UseKind, *heap.Builtin, string) bool) (uses []Use) {
	for _, use := range p.flow.Uses {
		if !keep(use.Kind, use.Builtin, use.Name) {
			continue
		}
		fact := Use{Place: placeOf(use), Kind: use.Kind, Builtin: use.Builtin, Name: use.Name, Operand: Values{p.flow.Heap, use.Operand}}
		if use.Through != nil {
			fact.From, fact.Loose = use.Through.Site, use.Through.IsLoose()
		}
		if c := use.Call; c != nil {
			fact.Call = &Call{Site: c.Site, Member: memberName(c), New: c.New, HasArguments: c.MayHaveArg(0), Outside: c.Outside || !isWritten(c)}
			for _, v := range c.Callees() {
				if !v.In(heap.Incidental) && (!v.In(heap.Builtins) || p.flow.Object(v).Builtin != use.Builtin) {
					fact.Call.Others |= 1 << v.Kind()
				}
			}
		}
		uses = append(uses, fact)
	}
	sortFacts(uses, func(use Use) string { return use.Builtin.Name + use.Name })
	return uses
}

func memberName(c *heap.Call) string {
	if tree := c.Module.Tree; c.Callee != 0 && tree.Kind(c.Callee) == syntax.Member {
		return tree.Name(tree.Selector(c.Callee))
	}
	return ""
}

// isWritten reports whether the source names the function of a call. A class with no constructor calls its parent.
func isWritten(c *heap.Call) bool {
	kind := c.Module.Tree.Kind(c.Node)
	return c.Callee != 0 || c.New && (kind == syntax.Class || kind == syntax.ClassDeclaration)
}

// Passed returns the operands that built-ins are given in a role.
func (p *Plugin) Passed(role string) []Use {
	return p.Uses(func(kind heap.UseKind, _ *heap.Builtin, name string) bool { return kind == heap.Passed && name == role })
}

// Values is what an expression may be.
type Values struct {
	h    *heap.Heap
	cell heap.Cell
}

// May reports whether one of the values is of the kinds.
func (v Values) May(kinds heap.Kinds) bool { return v.h.Holds(v.cell, kinds) }

// Only reports whether all the values are of the kinds, but for those that say nothing of what the author meant.
func (v Values) Only(kinds heap.Kinds) bool {
	return v.May(kinds) && !v.May(heap.All&^kinds&^(heap.Weak&^heap.Blurs))
}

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

// maxFed bounds the search of Feeds.
const maxFed = 256

// Feeds returns a test for whether other values are computed from these, not far off.
func (v Values) Feeds() func(Values) bool {
	fed := []heap.Cell{v.cell}
	seen := map[heap.Cell]bool{v.cell: true}
	// A level is taken whole, so that the order of the edges cannot matter.
	for from := 0; from < len(fed) && len(fed) < maxFed; {
		level := fed[from:]
		from = len(fed)
		for _, c := range level {
			for to, labels := range v.h.Edges(c) {
				if labels&heap.Derives != 0 && !seen[to] {
					seen[to], fed = true, append(fed, to)
				}
			}
		}
	}
	return func(other Values) bool { return seen[other.cell] }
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
	h := p.flow.Heap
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
