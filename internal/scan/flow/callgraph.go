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

// Edge leads from a call to an activation that serves it.
type Edge struct {
	Call   *heap.Call
	Callee *heap.Activation
}

// findCalls leaves out the calls that never happen.
func (r *Result) findCalls() map[*heap.Activation][]Edge {
	graph := map[*heap.Activation][]Edge{}
	for _, a := range r.Activations {
		for _, c := range a.Calls {
			caller := c.In
			if caller.IsImplicit() {
				caller = a.Function.Creator() // the runtime may call it whenever it exists
			}
			if !c.Imagined {
				graph[caller] = append(graph[caller], Edge{c, a})
			}
		}
	}
	return graph
}

// Phase returns when an activation can run.
func (r *Result) Phase(a *heap.Activation) Phase { return r.phases()[a] }

func (r *Result) findPhases() map[*heap.Activation]Phase {
	if r.Host == nil {
		return nil
	}
	phases, imports := map[*heap.Activation]Phase{}, map[*heap.Activation][]*heap.Activation{}
	for _, imported := range r.Program.Imports {
		if imported.Module != nil && imported.Module.Root != nil {
			imports[imported.In] = append(imports[imported.In], imported.Module.Root)
		}
	}
	for phase, start := range map[Phase]*heap.Activation{OnImport: r.Host.Entry.Root, InExecutor: r.Host.root} {
		for pending := []*heap.Activation{start}; len(pending) > 0; pending = pending[1:] {
			if a := pending[0]; phases[a]&phase == 0 {
				phases[a], pending = phases[a]|phase, append(pending, imports[a]...)
				for _, edge := range r.CallGraph()[a] {
					pending = append(pending, edge.Callee)
				}
			}
		}
	}
	return phases
}
