package blame

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
)

// This file places the uses of a guarded built-in, such as Deno, of which the member cannot be told.

// Losses leaves out those in a package that is spared: they are the scan's limit, and no use.
func (p *Plugin) Losses() []facts.Loss {
	return slices.DeleteFunc(p.FindLosses(p.uses), func(loss facts.Loss) bool { return p.Spares(PackageAt(loss.Site)) })
}

// GuardedUses returns those other than naming one.
func (p *Plugin) GuardedUses() []facts.Use {
	return facts.Pick(p.uses, func(use facts.Use) bool {
		return use.Kind != facts.Named && use.IsGuarded() && !p.isTangledInPackage(use)
	})
}

// isTangledInPackage picks what is not worth a tally. In a tangle a built-in seems to be used all over, and a list of that says nothing.
func (p *Plugin) isTangledInPackage(use facts.Use) bool {
	return p.Spares(PackageAt(use.Site)) && use.Operand.MayBeOrdinary()
}

// Handovers returns where own code names a guarded built-in, of which a package then uses a member that cannot be told.
// Own code chooses that member, so it answers for it.
func (p *Plugin) Handovers() (handovers []Reference) {
	firstOpaque := map[string]facts.Use{}
	for _, use := range slices.Backward(facts.Pick(p.uses, isOpaqueInPackage)) {
		firstOpaque[use.API] = use
	}
	for api, opaque := range firstOpaque {
		namings := facts.Pick(p.uses, func(use facts.Use) bool { return use.Kind == facts.Named && use.API == api && IsOwn(use.Site) })
		if len(namings) == 0 {
			continue
		}
		receiver := PackageAt(opaque.Site)
		isHandedOver := p.GoesInto(opaque, func(site facts.Site) bool { return PackageAt(site) == receiver })
		for _, naming := range facts.Pick(namings, isHandedOver) {
			handover := referenceAt(naming.Place, api, "")
			handover.Flow = []facts.Step{
				{Site: naming.Site, Message: "it is named here"},
				{Site: opaque.Site, Message: receiver.String() + " may use any of its members here"},
			}
			handovers = append(handovers, handover)
		}
	}
	facts.Sort(handovers, func(r Reference) string { return r.Name })
	return handovers
}

// isOpaqueInPackage passes over the global object when it escapes: a mixer gives that back, so its uses are still seen.
func isOpaqueInPackage(use facts.Use) bool {
	isOpaque := use.Kind == facts.Computed && !use.IsIndirect() || use.Kind == facts.Escaped && use.API != builtins.Global
	return isOpaque && use.IsGuarded() && !IsOwn(use.Site)
}
