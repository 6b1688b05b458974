package rules

import (
	"fmt"
	"slices"

	"github.com/triggerfish/triggerfish/internal/packages/lockfile"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// The IDs of the rules whose weight no policy changes.
const (
	Policy      = "policy"
	Unscannable = "unscannable"
)

// Limits is what the operator's policy forbids one plugin.
type Limits struct {
	NoTrust bool
	// HostBarredBy returns the key of the policy that leaves a host out, or "". It is nil if any host will do.
	HostBarredBy func(plugin.Endpoint) string
	// DeniedAs returns the entry of deny_packages that a package may be, or "". It is nil if there is none.
	DeniedAs func(lockfile.Specifier) string
	// Registry is where the plugin was installed from, if the policy leaves that out.
	Registry string
}

// ForLimits is the rule that holds a plugin to limits. It is not in All, since it needs a policy.
func ForLimits(limits Limits) Rule {
	return Rule{
		ID: Policy, Category: "policy", Weight: 3,
		Summary: "The plugin breaches the operator's policy",
		FiresOn: "Trust outside `allow_trusted`, a host outside `allow_hosts` or `agent.hosts`, a package in `deny_packages`, or a plugin " +
			"that was installed from outside `registries`.",
		Reason: "Whoever runs the scan has ruled it out.",
		Remedy: "Do without what the finding names. Only the operator can change the policy.",
		check: func(p *check.Pass) {
			limits.checkManifest(p)
			limits.checkRequests(p)
			limits.checkPackages(p)
			if limits.Registry != "" && p.Exports != nil {
				p.Report(check.Finding{
					Span: source.Span{File: p.Exports.Place.Span().File},
					What: "an install from the registry " + quote(limits.Registry) + ", which the policy's `registries` leaves out,",
					Help: "Install the plugin again, from a registry that the policy lists.",
				})
			}
		},
	}
}

func (l Limits) checkManifest(p *check.Pass) {
	if p.Exports == nil || p.Exports.Manifest == nil {
		return
	}
	written := p.Exports.Manifest
	report := func(at *manifest.Value, what, help string) {
		p.Report(check.Finding{Span: at.Place.Span(), What: what, Help: help, Counts: true})
	}
	if p.Manifest == nil {
		if l.NoTrust || l.HostBarredBy != nil {
			report(written, "a manifest that cannot be checked against the policy", "Write it as an object, with literals and constants.")
		}
		return
	}
	if l.NoTrust && !p.Sandboxed() {
		report(written.Field("trust"), "a request for trust outside the policy's `allow_trusted`", "Make it `trust: \"sandboxed\"`.")
	}
	if list := written.Field("declaredEndpoints"); list != nil && l.HostBarredBy != nil {
		defaults := plugin.Defaults(p.Manifest)
		for _, item := range list.Items {
			entry, _ := item.Plain.(string)
			endpoint, err := plugin.ParseEndpoint(entry)
			hosts := endpoint.WithDefaults(defaults)
			if i := slices.IndexFunc(hosts, func(host plugin.Endpoint) bool { return l.HostBarredBy(host) != "" }); err == nil && i >= 0 {
				report(item, fmt.Sprintf("the host %s, outside the policy's `%s`,", hosts[i], l.HostBarredBy(hosts[i])),
					"Remove it from `manifest.declaredEndpoints`, and use only hosts that the operator allows.")
			}
		}
	}
}

// checkRequests is for code that no sandbox holds to its declared hosts.
func (l Limits) checkRequests(p *check.Pass) {
	if l.HostBarredBy == nil || p.Sandboxed() {
		return
	}
	var declared plugin.Endpoints
	if p.Manifest != nil {
		declared = plugin.Declared(p.Manifest)
	}
	for _, request := range p.Requests {
		if host := request.Endpoint; host != nil && !declared.Expect(*host) && l.HostBarredBy(*host) != "" {
			p.Advise(request.Place, fmt.Sprintf("a request to %s, outside the policy's `%s`,", host, l.HostBarredBy(*host)),
				"Use only hosts that the operator allows.")
		}
	}
}

func (l Limits) checkPackages(p *check.Pass) {
	if l.DeniedAs == nil {
		return
	}
	for _, dependency := range p.Dependencies() {
		entry := l.DeniedAs(dependency.Specifier)
		if entry == "" {
			continue
		}
		name, help := entry, "Use another package."
		if dependency.ID != "" {
			name = dependency.ID
		}
		if entry != dependency.Name {
			help = "Pin another version of it, or use another package."
		}
		if dependency.Through != "" {
			help = fmt.Sprintf("It comes with %s: use another version of that, or another package.", quote(dependency.Through))
		}
		p.Report(check.Finding{
			Span: dependency.Span(), What: "the package " + name + ", in the policy's `deny_packages`,", Help: help, About: dependency.ID,
		})
	}
}
