package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/blame"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
	"github.com/triggerfish/triggerfish/rules"
)

func (a *analysis) allProblems() (problems []Remark) {
	problems = a.problems
	for _, remote := range a.Imports {
		if remote.Origin == modules.Remote && a.sandboxed() && a.Reached[remote.Module] && (remote.Static || a.isShown(remote.Site)) {
			rule, _ := rules.Lookup("remote-import")
			help := rule.Remedy
			if owner := blame.PackageAt(remote.Site); owner != nil {
				help = fmt.Sprintf("%s needs it. Add it to the plugin's dependencies, and lock them again.", owner)
			}
			problems = append(problems, plugin.NewDiagnostic("sandbox-remote-import", remote.Span().Location(),
				fmt.Sprintf("a sandboxed plugin cannot load %q", remote.Specifier), help))
		}
	}
	for _, misnamed := range a.AllImports {
		if misnamed.Problem != nil && a.Reached[misnamed.Module] {
			problems = append(problems,
				plugin.NewDiagnostic(misnamed.Problem.ID, misnamed.Span().Location(), misnamed.Problem.Message, misnamed.Problem.Help))
		}
	}
	return sorted(problems)
}

func sorted(remarks []Remark) []Remark {
	slices.SortStableFunc(remarks, func(x, y Remark) int { return plugin.CompareLocations(x.Location, y.Location) })
	return slices.Compact(remarks)
}

func (a *analysis) notes() (notes []Remark) {
	notes = slices.Concat(a.program.Notes, a.Notes)
	if a.Manifest != nil {
		notes = append(notes, a.unusedEndpoints()...)
	}
	if a.sandboxed() {
		notes = append(notes, a.refusals()...)
	}
	if open := a.openImport(); open != nil && a.policy.IgnoresUnreached() {
		notes = append(notes, plugin.NewDiagnostic("unreached-scanned", open.Span().Location(),
			"this import could load any file of the plugin, so the policy's `unreached_files: ignore` leaves none out",
			"Import each file by a constant name, and pin each package."))
	}
	return sorted(notes)
}

func (a *analysis) unusedEndpoints() (notes []Remark) {
	// Unseen code, or a host chosen at run time, could use any of them.
	if len(a.Imports)+len(a.Faults) > 0 || slices.ContainsFunc(a.Requests, func(r blame.Request) bool {
		return (r.Endpoint == nil || r.Tangled && !blame.IsOwn(r.Site)) && !r.NoHost
	}) {
		return nil
	}
	for i, entry := range a.Manifest.DeclaredEndpoints {
		declared, err := plugin.ParseEndpoint(entry)
		uses := func(r blame.Request) bool { return r.Endpoint != nil && declared.Allows(*r.Endpoint) }
		if err == nil && !slices.ContainsFunc(a.Requests, uses) {
			notes = append(notes, plugin.NewDiagnostic("unused-endpoint", a.EndpointPlaces[i].Span().Location(),
				fmt.Sprintf("no request goes to the declared endpoint %q", entry), "Remove it, unless a redirect leads there."))
		}
	}
	return notes
}

// refusals points out, once each, the APIs that throw or find nothing in the sandbox.
func (a *analysis) refusals() (notes []Remark) {
	seen := map[string]bool{}
	say := func(site facts.Site, message, help string) {
		if a.Reached[site.Module] && a.isShown(site) && !seen[message] {
			seen[message] = true
			notes = append(notes, plugin.NewDiagnostic("sandbox-refuses", site.Span().Location(), message, help))
		}
	}
	note := func(site facts.Site, name, help string) { say(site, "the sandbox will refuse "+name, help) }
	for _, reference := range blame.Standing(a.References, func(*source.File) bool { return false }) {
		switch rule, _ := rules.Lookup(reference.Rule); rule.ID {
		case builtins.Persistence:
			note(reference.Site, reference.Name, rule.Remedy)
		case builtins.Environment, builtins.Filesystem, builtins.SystemInfo:
			if !strings.HasSuffix(reference.Name, "Usage") { // the process's own figures need no permission
				say(reference.Site, "the sandbox will refuse "+reference.Name+", or give it nothing real", rule.Remedy)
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
		} else if request.API != "fetch" && !strings.HasPrefix(request.API, "node:http.") &&
			!strings.HasPrefix(request.API, "node:https.") && request.Sender.Module == nil {
			note(request.Site, request.API, "Use `fetch` or `node:https`, which are the only ways out of the sandbox.")
		}
	}
	return notes
}
