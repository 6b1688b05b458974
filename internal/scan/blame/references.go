package blame

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// This file places the built-ins that cross the border between own code and its packages.

// Reference is a place that answers for a built-in.
type Reference struct {
	facts.Reference
	// OnImport is set for a call that importing a package is enough to make.
	OnImport bool
	// Flow leads from the package that own code gets the built-in from.
	Flow []facts.Step
	// repeats is set if own code names the built-in too, so that it may have come from there.
	repeats bool
}

func referenceAt(place facts.Place, name, rule string) Reference {
	return Reference{Reference: facts.Reference{Place: place, Name: name, Rule: rule}}
}

func (p *Plugin) assignReferences() {
	for _, fetch := range p.FileFetches {
		p.References = append(p.References, Reference{Reference: fetch})
	}
	for _, use := range p.uses {
		if use.Kind == facts.Named && use.Rule() != "" {
			p.References = append(p.References, referenceAt(use.Place, use.API, use.Rule()))
		} else if use.Kind == facts.Sought {
			p.Sought = append(p.Sought, referenceAt(use.Place, use.Name, ""))
		}
	}
	if p.HasPackages {
		takings := slices.Concat(p.Mentions(), facts.Pick(p.uses, isOwnCall))
		p.References = slices.Concat(p.References, borrowed(p.References, takings, facts.Use.Ruled), p.callsOnImport())
		p.Sought = append(p.Sought, borrowed(p.Sought, takings, func(use facts.Use) (string, string) { return use.API, use.Rule() })...)
	}
	facts.Sort(p.References, func(r Reference) string { return r.Name })
	facts.Sort(p.Sought, func(r Reference) string { return r.Name })
}

// withoutMixUps leaves out the uses that own code only seems to make: of a guarded built-in that it never names,
// and that comes out of a package among other objects.
func withoutMixUps(uses []facts.Use) []facts.Use {
	namedByPackage, namedByOwn := map[string]bool{}, map[string]bool{}
	for _, use := range uses {
		if use.Kind == facts.Named && !IsOwn(use.Site) {
			namedByPackage[use.API] = true
		} else if use.Kind == facts.Named && !use.Operand.MayBeOrdinary() {
			namedByOwn[use.API] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(uses), func(use facts.Use) bool {
		guarded := ""
		if use.Kind == facts.Named {
			guarded = use.GuardedOwner()
		} else if use.IsGuarded() && (use.Kind == facts.Computed || use.Kind == facts.Unlisted || use.Kind == facts.Escaped) {
			guarded = use.API
		}
		return IsOwn(use.Site) && namedByPackage[guarded] && !namedByOwn[guarded] && use.Operand.MayBeOrdinary()
	})
}

// isOwnCall leaves out a call in a tangle, where any built-in may seem to be what is called.
func isOwnCall(use facts.Use) bool {
	return use.Kind == facts.Called && IsOwn(use.Site) && use.Assumed == nil && !use.Call.MayCallAnything()
}

// borrowed returns the takings by which own code uses a built-in that a package names: a package may lend what it is spared for.
// namedAs returns what the namings call the built-in of a taking.
func borrowed(namings []Reference, takings []facts.Use, namedAs func(facts.Use) (api, rule string)) (references []Reference) {
	lenders, own := map[string]facts.Site{}, map[string]bool{}
	for _, naming := range namings {
		if IsOwn(naming.Site) {
			own[naming.Name] = true
		} else if naming.Compare(lenders[naming.Name]) < 0 {
			lenders[naming.Name] = naming.Site
		}
	}
	for _, taking := range takings {
		api, rule := namedAs(taking)
		if lender, isLent := lenders[api]; isLent {
			steps := []facts.Step{
				{Site: lender, Message: PackageAt(lender).String() + " names it here"},
				{Site: taking.Site, Message: "the plugin takes it from there"},
			}
			references = append(references, Reference{facts.Reference{Place: taking.Place, Name: api, Rule: rule}, false, steps, own[api]})
		}
	}
	return references
}

// Standing returns the references that are to be reported. Own code may both name a built-in and seem to borrow it.
// Then only the naming is reported, unless that is waived and the borrowing is not.
func Standing(references []Reference, isWaived func(*source.File) bool) []Reference {
	reported := map[string]bool{}
	for _, r := range references {
		reported[r.Name] = reported[r.Name] || !r.repeats && IsOwn(r.Site) && !isWaived(r.Module.File)
	}
	return slices.DeleteFunc(slices.Clone(references), func(r Reference) bool {
		return r.repeats && (reported[r.Name] || isWaived(r.Module.File))
	})
}

// Compilations places each where Function is named, unless own code borrows it.
func (p *Plugin) Compilations() []facts.Compilation {
	compilations := facts.FindCompilations(p.uses)
	for i := range compilations {
		c := &compilations[i]
		if c.From().Module != nil && !callsBorrowedCompiler(c.Use) {
			c.Site = c.From()
		}
		if c.Assumes != "" {
			c.Assumed = &facts.Assumption{Site: c.Site, That: c.Assumes}
		}
	}
	return compilations
}

func callsBorrowedCompiler(use facts.Use) bool {
	return !IsOwn(use.From()) && IsOwn(use.Site) && use.IsPlainCall()
}
