package facts

import (
	"regexp"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/parse/usage"
)

// memoize returns compute, which then runs once for each key.
func memoize[Key comparable, Value any](compute func(Key) Value) func(Key) Value {
	var values sync.Map
	return func(key Key) Value {
		value, known := values.Load(key)
		if !known {
			value, _ = values.LoadOrStore(key, sync.OnceValue(func() Value { return compute(key) }))
		}
		return value.(func() Value)()
	}
}

// sieve returns the means to try a sample on a module's tests.
func (p *Plugin) sieve(module *modules.Module, sample string) usage.Sieve {
	constants := func(n syntax.ID) usage.Constants { return p.constants(Site{Module: module, Node: n}) }
	return usage.Sieve{Index: p.usage(module), Sample: sample, Constants: constants}
}

func (p *Plugin) indexVariables() map[Site][]heap.Cell {
	cells := map[Site][]heap.Cell{}
	for _, variable := range p.flow.Variables {
		cells[variable.Site] = append(cells[variable.Site], variable.Cell)
	}
	return cells
}

// findConstants returns the texts and patterns that are written in an expression, or that its names hold.
func (p *Plugin) findConstants(site Site) (found usage.Constants) {
	tree := site.Module.Tree
	for n := range usage.Leaves(tree, site.Node) {
		switch tree.Kind(n) {
		case syntax.String:
			found.Texts = append(found.Texts, tree.Name(n))
		case syntax.Regex:
			found.Patterns = append(found.Patterns, compile(tree.Text(n)))
		case syntax.Member:
			for _, owner := range p.cellsOf(site.Module, tree.Object(n)) {
				p.addMemberConstants(owner, tree.Name(tree.Selector(n)), &found)
			}
		case syntax.Identifier:
			for _, c := range p.cellsOf(site.Module, n) {
				p.addConstants(c, true, &found)
			}
		}
	}
	return found
}

func (p *Plugin) cellsOf(module *modules.Module, name syntax.ID) []heap.Cell {
	binding, declared := module.Scopes.Lookup(name)
	if !declared {
		return nil
	}
	return p.variables()[Site{Module: module, Node: binding.Declaration}]
}

func (p *Plugin) addMemberConstants(owners heap.Cell, member string, found *usage.Constants) {
	for _, v := range p.flow.Values(owners) {
		if !v.In(heap.Records) {
			continue
		}
		for name, values := range p.flow.Written(p.flow.Object(v)) {
			if name == member {
				p.addConstants(values, true, found)
			}
		}
	}
}

func (p *Plugin) addConstants(c heap.Cell, withElements bool, found *usage.Constants) {
	h := p.flow
	for _, v := range h.Values(c) {
		switch {
		case v.In(heap.Texts):
			found.Texts = append(found.Texts, h.Text(v).Value)
		case !v.In(heap.Records):
		case h.Object(v).Pattern() != "":
			found.Patterns = append(found.Patterns, compile(h.Object(v).Pattern()))
		case withElements:
			for part := range h.Object(v).Parts() {
				p.addConstants(part, false, found)
			}
		}
	}
}

// maxPattern bounds the regular expressions that samples are tried on.
const maxPattern = 1024

func compile(literal string) *regexp.Regexp {
	if len(literal) > maxPattern {
		return nil
	}
	pattern, _ := builtins.CompilePattern(literal)
	return pattern
}
