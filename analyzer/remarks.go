package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/rules"
)

func (a *analysis) allProblems() (problems []Remark) {
	for _, problem := range a.problems {
		problems = append(problems, Remark{problem.ID, locate(problem.Place.Span()), problem.Message, problem.Help})
	}
	for _, remote := range a.Imports {
		if remote.Origin == modules.Remote && a.sandboxed() && a.Reached[remote.Module] {
			rule, _ := rules.Lookup("remote-import")
			problems = append(problems, Remark{"sandbox-remote-import", locate(remote.Span()),
				fmt.Sprintf("a sandboxed plugin cannot load %q", remote.Specifier), rule.Remedy})
		}
	}
	return sorted(problems)
}

func sorted(remarks []Remark) []Remark {
	slices.SortStableFunc(remarks, func(x, y Remark) int { return compareLocations(x.Location, y.Location) })
	return slices.Compact(remarks)
}

func (a *analysis) notes() []Remark {
	if a.Manifest == nil {
		return nil
	}
	notes := a.unusedEndpoints()
	if a.sandboxed() {
		notes = append(notes, a.refusals()...)
		if blurred := a.BlurredSecret(); blurred != nil && blurred.Module != nil {
			notes = append(notes, Remark{"secret-not-followed", locate(blurred.Span()),
				"a secret goes on from here into code that is too tangled to follow, so a host that it is sent to may be missed",
				"Pass it straight to the request that needs it. The sandbox refuses undeclared hosts either way."})
		}
	}
	return sorted(notes)
}

func (a *analysis) unusedEndpoints() (notes []Remark) {
	// Unseen code, or a host chosen at run time, could use any of them.
	if len(a.Imports)+len(a.Faults) > 0 || slices.ContainsFunc(a.Requests, func(r facts.Request) bool { return r.Endpoint == nil && !r.NoHost }) {
		return nil
	}
	for i, entry := range a.Manifest.DeclaredEndpoints {
		declared, err := manifest.ParseEndpoint(entry)
		if err == nil && !slices.ContainsFunc(a.Requests, func(r facts.Request) bool { return r.Endpoint != nil && declared.Allows(*r.Endpoint) }) {
			notes = append(notes, Remark{"unused-endpoint", locate(a.EndpointPlaces[i].Span()),
				fmt.Sprintf("no request goes to the declared endpoint %q", entry), "Remove it, unless a redirect leads there."})
		}
	}
	return notes
}

// refusals points out, once each, the APIs that throw in the sandbox.
func (a *analysis) refusals() (notes []Remark) {
	seen := map[string]bool{}
	note := func(site facts.Site, name, help string) {
		if a.Reached[site.Module] && !seen[name] {
			seen[name] = true
			notes = append(notes, Remark{"sandbox-refuses", locate(site.Span()), "the sandbox will refuse " + name, help})
		}
	}
	for _, reference := range a.References {
		switch rule, _ := rules.Lookup(reference.Rule); rule.ID {
		case builtins.Environment, builtins.Filesystem, builtins.Persistence, builtins.SystemInfo:
			if !strings.HasSuffix(reference.Name, "Usage") { // the process's own figures need no permission
				note(reference.Site, reference.Name, rule.Remedy)
			}
		}
	}
	for _, unseen := range a.Imports {
		if unseen.Origin == modules.Computed {
			note(unseen.Site, "an import of a computed name", "Import each file by a constant name: only those are loaded and published.")
		}
	}
	for _, request := range a.Requests {
		if request.NoHost {
			note(request.Site, request.API, "Do the work in the executor itself.")
		} else if request.API != "fetch" {
			note(request.Site, request.API, "Use `fetch`, which is the only way out of the sandbox.")
		}
	}
	return notes
}
