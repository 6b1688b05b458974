package facts

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// Loss is a guarded built-in that went among values which could not be kept apart.
type Loss struct {
	// Place is where it is named on its way there, or else where it was lost. The assumption is at the latter.
	Place
	API string
}

// FindLosses returns those that are among some uses by their namings, since a built-in that is lost turns up all over the tangle.
func (p *Plugin) FindLosses(uses []Use) (losses []Loss) {
	lost := map[*heap.Builtin][]heap.Use{}
	for _, use := range uses {
		if use.Kind == Escaped && use.Name == Lost && use.IsGuarded() {
			lost[use.logged.Builtin] = append(lost[use.logged.Builtin], *use.logged)
		}
	}
	for builtin, escapes := range lost {
		for _, place := range p.namingsBefore(builtin, escapes, uses) {
			losses = append(losses, Loss{place, builtin.Name})
		}
	}
	Sort(losses, func(loss Loss) string { return loss.API })
	return losses
}

func (p *Plugin) namingsBefore(builtin *heap.Builtin, losses []heap.Use, uses []Use) (places []Place) {
	forward, backward := p.edgesOf(p.flow.Existing(builtin))
	slices.SortFunc(losses, func(a, b heap.Use) int { return placeOf(a).Order(placeOf(b)) })
	// lostAt leads from each cell on the way to the first place that it is lost in.
	lostAt, named := map[heap.Cell]*Assumption{}, map[heap.Cell]*Assumption{}
	for _, loss := range losses {
		mark(lostAt, backward, loss.Operand, &Assumption{Site: loss.Site, That: heap.BlurAssumption})
	}
	for _, fact := range uses {
		use := fact.logged
		if assumed := lostAt[use.Payload]; use.Kind == heap.Named && use.Builtin == builtin && assumed != nil {
			places = append(places, Place{use.Site, assumed, use.In})
			mark(named, forward, use.Payload, assumed)
		}
	}
	reported := map[*modules.Module]bool{}
	for _, loss := range losses {
		if named[loss.Operand] == nil && !reported[loss.Module] {
			places, reported[loss.Module] = append(places, placeOf(loss)), true
		}
	}
	return places
}

// GoesInto returns a test for whether a guarded built-in, as a use names it, gets into one of the variables in a scope.
func (p *Plugin) GoesInto(guarded Use, scope Scope) func(naming Use) bool {
	_, backward := p.edgesOf(p.flow.Existing(guarded.logged.Builtin))
	leads := map[heap.Cell]*Assumption{}
	for _, variable := range p.flow.Variables {
		if scope(variable.Site) {
			mark(leads, backward, variable.Cell, &Assumption{})
		}
	}
	return func(naming Use) bool { return leads[naming.logged.Payload] != nil }
}

// edgesOf returns the edges between the cells that hold v.
func (p *Plugin) edgesOf(v heap.Value) (forward, backward map[heap.Cell][]heap.Cell) {
	h := p.flow
	forward, backward = map[heap.Cell][]heap.Cell{}, map[heap.Cell][]heap.Cell{}
	holds := func(c heap.Cell) bool { return h.Holds(c, heap.Guarded) && slices.Contains(h.Values(c), v) }
	for from := heap.Cell(1); int(from) < h.Cells(); from++ {
		if !holds(from) {
			continue
		}
		for to := range h.Edges(from) {
			if holds(to) {
				forward[from], backward[to] = append(forward[from], to), append(backward[to], from)
			}
		}
	}
	return forward, backward
}

// mark gives a value to each cell that edges lead to from start, unless it has one.
func mark(marks map[heap.Cell]*Assumption, edges map[heap.Cell][]heap.Cell, start heap.Cell, value *Assumption) {
	for pending := []heap.Cell{start}; len(pending) > 0; pending = pending[1:] {
		if c := pending[0]; marks[c] == nil {
			marks[c], pending = value, append(pending, edges[c]...)
		}
	}
}
