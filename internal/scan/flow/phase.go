package flow

import "github.com/triggerfish/triggerfish/internal/scan/flow/heap"

// Phase says when code can run. The zero Phase is never.
type Phase uint8

// The phases, which can be combined.
const (
	// OnImport code can run when mod.ts is loaded.
	OnImport Phase = 1 << iota
	// InExecutor code can be reached from createExecutor.
	InExecutor
)

// Phase returns when an activation can run.
func (r *Result) Phase(a *heap.Activation) Phase {
	r.phasing.Do(func() {
		if r.phases = map[*heap.Activation]Phase{}; r.Host != nil {
			callees := r.callGraph()
			r.spread(OnImport, r.Host.Entry.Root, callees)
			r.spread(InExecutor, r.Host.root, callees)
		}
	})
	return r.phases[a]
}

// callGraph leads from each activation to those that it calls or imports.
func (r *Result) callGraph() map[*heap.Activation][]*heap.Activation {
	callees := map[*heap.Activation][]*heap.Activation{}
	for _, a := range r.Activations {
		for _, c := range a.Calls {
			caller := c.In
			if caller.IsImplicit() {
				caller = a.Function.Creator() // the runtime may call it whenever it exists
			}
			if !c.Imagined {
				callees[caller] = append(callees[caller], a)
			}
		}
	}
	for _, imported := range r.Program.Imports {
		if imported.Module != nil && imported.Module.Root != nil {
			callees[imported.In] = append(callees[imported.In], imported.Module.Root)
		}
	}
	return callees
}

func (r *Result) spread(phase Phase, from *heap.Activation, callees map[*heap.Activation][]*heap.Activation) {
	for pending := []*heap.Activation{from}; len(pending) > 0; {
		a := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; r.phases[a]&phase == 0 {
			r.phases[a] |= phase
			pending = append(pending, callees[a]...)
		}
	}
}
