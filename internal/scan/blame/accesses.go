package blame

import (
	"slices"

	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// SureAccesses returns the accesses, without a name where that is a guess. A package that probes the settings
// or calls their methods takes them for any value, as a utility library does, so none of its names is a setting's.
func (p *Plugin) SureAccesses() []facts.Access {
	accesses, takesAnyValue := slices.Clone(p.Accesses), map[*modules.Package]bool{}
	for _, access := range accesses {
		if owner := PackageAt(access.Site); owner != nil && access.Kind == facts.ConfigAccess && access.IsProbe {
			takesAnyValue[owner] = true
		}
	}
	for i, access := range accesses {
		if access.IsGuess || access.IsProbe || access.Kind == facts.ConfigAccess && takesAnyValue[PackageAt(access.Site)] {
			accesses[i].Name = ""
		}
	}
	return accesses
}
