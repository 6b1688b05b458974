package facts

import (
	"fmt"
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// This file finds the built-ins that cross the border between a plugin's own code and its packages.

// InPackage reports whether a site is in package code.
func InPackage(site Site) bool { return site.Module != nil && site.Module.Package != nil }

// dropStrays forgets the uses that own code only seems to make, of a built-in that it never names and that
// comes out of a package among other values.
func (p *Plugin) dropStrays() {
	h, own, lent := p.flow, map[*heap.Builtin]bool{}, map[*heap.Builtin]bool{}
	for _, use := range h.Uses {
		if use.Kind == heap.Named && InPackage(use.Site) {
			lent[use.Builtin] = true
		} else if use.Kind == heap.Named && !h.Holds(use.Operand, heap.Allocated|heap.Blurs) {
			own[use.Builtin] = true
		}
	}
	h.Uses = slices.DeleteFunc(h.Uses, func(use heap.Use) bool {
		holder := use.Builtin
		switch use.Kind {
		case heap.Named:
			holder = holder.Owner
		case heap.Computed, heap.Unlisted, heap.Escaped:
		default:
			return false
		}
		return !InPackage(use.Site) && lent[holder] && !own[holder] && holder.Traits&heap.Guard != 0 && h.Holds(use.Operand, heap.Allocated|heap.Blurs)
	})
}

// borrowed returns the places where own code uses a built-in that a package names. answerable picks, for a built-in, the one that namings would have.
func (p *Plugin) borrowed(namings []Reference, answerable func(*heap.Builtin) *heap.Builtin) (references []Reference) {
	h, lenders, own := p.flow, map[string]Site{}, map[string]bool{}
	for _, naming := range namings {
		if !InPackage(naming.Site) {
			own[naming.Name] = true
		} else if naming.Compare(lenders[naming.Name]) < 0 {
			lenders[naming.Name] = naming.Site
		}
	}
	if len(lenders) == 0 {
		return nil
	}
	borrow := func(place Place, used *heap.Builtin) {
		if b := answerable(used); b != nil && lenders[b.Name].Module != nil {
			lender := lenders[b.Name]
			steps := []Step{{lender, fmt.Sprintf("%s names it here", lender.Module.Package)}, {place.Site, "the plugin takes it from there"}}
			references = append(references, Reference{Place: place, Name: b.Name, Rule: b.Rule, Flow: steps, Repeats: own[b.Name]})
		}
	}
	for _, mention := range h.Program.Mentions {
		if h.Holds(mention.Cell, heap.Builtins) && (Values{h.Heap, mention.Cell}).Only(heap.Builtins) {
			for _, v := range h.Values(mention.Cell) {
				if v.In(heap.Builtins) {
					borrow(Place{Site: mention.Site, in: mention.In}, h.Object(v).Builtin)
				}
			}
		}
	}
	for _, use := range h.Uses {
		// In a tangle, any built-in may seem to be what is called.
		if use.Kind == heap.Called && !InPackage(use.Site) && use.Assumed == nil && !use.Call.Outside &&
			!slices.ContainsFunc(use.Call.Callees(), func(v heap.Value) bool { return v.In(heap.Opaque) }) {
			borrow(placeOf(use), use.Builtin)
		}
	}
	return references
}

// Handover is a guarded built-in that own code names, and of which a package then uses a member that cannot be told.
type Handover struct {
	Place
	Builtin *heap.Builtin
	Flow    []Step
}

// Handovers returns them by their namings.
func (p *Plugin) Handovers() (handovers []Handover) {
	h, opaque := p.flow, map[*heap.Builtin]Site{}
	for _, use := range h.Uses {
		isOpaque := use.Kind == heap.Computed && use.Through == nil || use.Kind == heap.Escaped && use.Builtin.Name != builtins.Global
		if first := opaque[use.Builtin]; isOpaque && InPackage(use.Site) && use.Builtin.Traits&heap.Guard != 0 && (first.Module == nil || use.Compare(first) < 0) {
			opaque[use.Builtin] = use.Site
		}
	}
	for builtin, there := range opaque {
		var inPackage map[heap.Cell]*Assumption
		for _, use := range h.Uses {
			if use.Kind != heap.Named || use.Builtin != builtin || InPackage(use.Site) {
				continue
			}
			if inPackage == nil {
				_, backward := p.edgesOf(h.Intrinsic(builtin).Value)
				inPackage = map[heap.Cell]*Assumption{}
				for _, variable := range h.Variables {
					if InPackage(variable.Site) && variable.Module.Package == there.Module.Package {
						mark(inPackage, backward, variable.Cell, &Assumption{})
					}
				}
			}
			if inPackage[use.Payload] != nil {
				steps := []Step{{use.Site, "it is named here"}, {there, fmt.Sprintf("%s may use any of its members here", there.Module.Package)}}
				handovers = append(handovers, Handover{placeOf(use), builtin, steps})
			}
		}
	}
	sortFacts(handovers, func(h Handover) string { return h.Builtin.Name })
	return handovers
}

// gatherImportEffects adds the calls of process and socket APIs that importing a package is enough to make.
func (p *Plugin) gatherImportEffects() {
	for _, use := range p.flow.Uses {
		if use.Kind != heap.Called || use.Builtin.Ruled() == nil {
			continue
		}
		rule := use.Builtin.Ruled().Rule
		if (rule == builtins.Subprocess || rule == builtins.RawSocket || rule == builtins.Listener) && p.flow.MadeOnImport(use.Call) {
			p.References = append(p.References, Reference{Place: placeOf(use), Name: use.Builtin.Name, Rule: rule, OnImport: true})
		}
	}
}
