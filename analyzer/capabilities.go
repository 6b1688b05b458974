package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/blame"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

var capabilityOrder = []string{"host", facts.EnvAccess, facts.FileAccess, facts.ConfigAccess, "import"}

func (a *analysis) capabilities() []Capability {
	first := map[Capability]facts.Site{}
	add := func(capability Capability, site facts.Site) {
		if (a.isShown(site) || capability.Kind == facts.ConfigAccess) && site.Compare(first[capability]) < 0 {
			first[capability] = site
		}
	}
	for _, request := range slices.Concat(a.Requests, a.Guessed, a.Handed) {
		if request.NoHost || !a.isShown(request.Site) {
			continue
		}
		hosts := a.HostsOf(request.Request)
		for _, host := range hosts {
			isDeclared := a.Manifest != nil && a.declared.Expect(*cmp.Or(request.Endpoint, &host))
			add(Capability{Kind: "host", Name: host.String(), Declared: isDeclared}, request.Site)
		}
		if len(hosts) == 0 {
			add(Capability{Kind: "host"}, request.Site)
		}
	}
	optional := a.OptionalSettings(blame.IsOwn)
	for _, access := range a.SureAccesses() {
		if !strings.Contains(access.Name, facts.Hole) { // a symbol
			add(Capability{Kind: access.Kind, Name: access.Name, Optional: access.Kind == facts.ConfigAccess && optional[access.Name]}, access.Site)
		}
	}
	for _, unseen := range a.Imports {
		switch unseen.Origin {
		case modules.Remote:
			add(Capability{Kind: "import", Name: unseen.Specifier}, unseen.Site)
		case modules.Computed:
			add(Capability{Kind: "import"}, unseen.Site)
		}
	}
	var list []Capability
	for capability, site := range first {
		capability.Location = site.Span().Location()
		list = append(list, capability)
	}
	slices.SortFunc(list, func(x, y Capability) int {
		return cmp.Or(slices.Index(capabilityOrder, x.Kind)-slices.Index(capabilityOrder, y.Kind), strings.Compare(x.Name, y.Name))
	})
	return list
}
