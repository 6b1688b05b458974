package facts

import (
	"cmp"
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// Call is a call that is written in the source, or that a built-in makes for one.
type Call struct {
	Site
	call *heap.Call
	h    *heap.Solution
}

func (p *Plugin) callOf(c *heap.Call) Call {
	if c == nil {
		return Call{}
	}
	return Call{c.Site, c, p.flow.Solution}
}

// OwnCalls returns the calls that are written outside packages, in no order. The others are not logged.
func (p *Plugin) OwnCalls() (calls []Call) {
	for _, c := range p.flow.Program.OwnCalls {
		calls = append(calls, p.callOf(c))
	}
	return calls
}

// Place returns where the call is made.
func (c Call) Place() Place { return Place{Site: c.Site, in: c.call.In} }

// Callee returns the node that names the function, or 0.
func (c Call) Callee() syntax.ID { return c.call.Callee }

// IsNew reports whether the call constructs.
func (c Call) IsNew() bool { return c.call.New }

// Arguments returns those before any spread. The zero Call has none.
func (c Call) Arguments() (arguments []Values) {
	for _, argument := range cmp.Or(c.call, &heap.Call{}).Args {
		arguments = append(arguments, Values{c.h, argument})
	}
	return arguments
}

// FirstArgument returns that expression as it is written, or "".
func (c Call) FirstArgument() string {
	if c.call.Written == 0 {
		return ""
	}
	return c.Module.Tree.Text(c.Module.Tree.Child(c.call.Written, 0))
}

// Definitions returns where the functions that it calls are made, or the mixers that stand for them.
func (c Call) Definitions() (sites []Site) {
	for _, v := range c.call.Callees() {
		if v.In(heap.Functions | heap.Mixers) {
			sites = append(sites, c.h.Object(v).Site)
		}
	}
	return sites
}

// CallsBlurred reports whether it may call a function that the analysis lost track of.
func (c Call) CallsBlurred() bool { return slices.Contains(c.call.Callees(), heap.Blurred) }

// MayCallAnything reports whether one of its functions is not known, or the call is made by code that is not seen.
func (c Call) MayCallAnything() bool {
	return c.call.Outside || slices.ContainsFunc(c.call.Callees(), func(v heap.Value) bool { return v.In(heap.Opaque) })
}

// IsPlain reports whether the call has one function to call, and is no guess.
func (c Call) IsPlain() bool {
	callees := slices.DeleteFunc(c.call.Callees(), func(v heap.Value) bool { return v.In(heap.Incidental) })
	return !c.call.Outside && !c.call.Imagined && c.call.Assumed == nil && len(callees) == 1 && c.call.Callee != 0
}

// CalledBackBy returns the name by which the source calls the built-in that makes this call, if it is a callback.
func (c Call) CalledBackBy() (name string, isCallback bool) {
	return cmp.Or(memberName(c.call), c.Module.Tree.Text(c.call.Callee)), c.call.IsIndirect() && c.call.Optional
}

// CallsArgumentOfWrapper reports whether a call is in a function that is called where it is written,
// and is of a function that is written as an argument there.
func (c Call) CallsArgumentOfWrapper(callee Site) bool {
	wrapper := c.call.In
	return wrapper.Function != nil && slices.ContainsFunc(wrapper.Calls, func(outer *heap.Call) bool {
		return outer.Callee != 0 && (Site{Module: outer.Module, Node: outer.Callee}) == wrapper.Function.Site &&
			callee.Module == outer.Module && outer.Written != 0 && outer.Module.Tree.Contains(outer.Written, callee.Node)
	})
}

func memberName(c *heap.Call) string {
	if tree := c.Module.Tree; c.Callee != 0 && tree.Kind(c.Callee) == syntax.Member {
		return tree.Name(tree.Selector(c.Callee))
	}
	return ""
}

// Walk says which ways lead on from the code that has been reached.
type Walk struct {
	Starts, Imports func(Import) bool
	Calls           func(call Call, callee Site) bool
}

// Reach returns a test for whether a place is in the code that a walk of the call graph reaches.
func (p *Plugin) Reach(walk Walk) func(Place) bool {
	var pending []*heap.Activation
	imports, calls := map[*heap.Activation][]Import{}, p.flow.CallGraph()
	for _, imported := range p.AllImports {
		if imported.root == nil {
			continue
		}
		imports[imported.in] = append(imports[imported.in], imported)
		if walk.Starts(imported) {
			pending = append(pending, imported.root)
		}
	}
	reached := map[*heap.Activation]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if reached[pending[0]] {
			continue
		}
		reached[pending[0]] = true
		for _, imported := range imports[pending[0]] {
			if walk.Imports(imported) {
				pending = append(pending, imported.root)
			}
		}
		for _, edge := range calls[pending[0]] {
			if edge.Call.In == pending[0] && edge.Call.Module != nil && walk.Calls(p.callOf(edge.Call), edge.Callee.Function.Site) {
				pending = append(pending, edge.Callee)
			}
		}
	}
	return func(place Place) bool { return reached[place.in] }
}
