package analyzer

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

func (a *analysis) findReach() {
	unpinned := false
	for _, unseen := range a.Imports {
		isOpen := unseen.Origin == modules.Computed || unseen.Origin == modules.Inline || unseen.Origin == modules.Remote
		switch {
		case !isOpen || !a.Reached[unseen.Module] || !a.isShown(unseen.Site):
		case unseen.Origin == modules.Remote && unseen.Wanted.Registry != "" && !a.policy.IgnoresUnreached():
			// A package that awaits `plugin lock` is a finding already, and no reason to count the tests or to lock what they import.
			// The policy can leave out more than tests, so it needs every import to be followed.
			unpinned = true
		default:
			a.open = &unseen
			return
		}
	}
	a.knowsReach = a.Exports != nil && !unpinned &&
		!slices.ContainsFunc(a.Modules, func(m *modules.Module) bool { return a.Reached[m] && m.Fault != nil })
}

func (a *analysis) couldRun(file string) bool {
	module, err := a.program.Named(file)
	return file == source.Entry || file == modules.PackageJSON || err == nil && a.Reached[module] || !a.knowsReach
}

// unread returns those of the files that the analysis did not need.
func (a *analysis) unread(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		_, err := a.program.Named(name)
		return err == nil
	})
}
