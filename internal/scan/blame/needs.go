package blame

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// This file finds what a package needs in order to work, and the sandbox will not give it. None of that is held against the plugin.

// WantedHost is an undeclared host that a package will request by itself.
type WantedHost struct {
	plugin.Endpoint
	By *modules.Package
}

// WantedHosts returns the default hosts of clients, and the hosts that they get their tokens from.
func (p *Plugin) WantedHosts() (wanted []WantedHost) {
	// A package's defaults give way to an address that own code gives it, and are only other choices once one of its hosts is declared.
	configured := map[*modules.Package]bool{}
	for _, r := range slices.Concat(p.Requests, p.Handed) {
		sender := PackageAt(cmp.Or(r.Sender, r.Site))
		configured[sender] = configured[sender] || r.Sender.Module != nil || p.isDeclared(r.Endpoint)
	}
	delete(configured, nil)
	if len(configured) == 0 {
		return nil
	}
	found := p.tokenHosts()
	for _, r := range p.Requests {
		if r.Endpoint != nil && !IsOwn(r.Site) && !configured[PackageAt(r.Site)] {
			found[*r.Endpoint] = cmp.Or(found[*r.Endpoint], PackageAt(r.Site))
		}
	}
	for host, by := range found {
		if isOnInternet(host) && !p.isDeclared(&host) {
			wanted = append(wanted, WantedHost{host, by})
		}
	}
	slices.SortFunc(wanted, func(a, b WantedHost) int { return strings.Compare(a.String(), b.String()) })
	return wanted
}

// isOnInternet leaves out a client's placeholder, and the metadata services that it tries before it gives up on them.
func isOnInternet(host plugin.Endpoint) bool {
	return host.TLS && strings.Contains(host.Host, ".") && net.ParseIP(host.Host) == nil
}

var (
	// signsIn matches the name of a package whose job that is. In any other client, OAuth is one way of several.
	signsIn  = plaintext.Pattern(`auth|token|identity|credential`)
	tokenURL = plaintext.Pattern(`^https://\S*oauth\S*/token$`)
)

// tokenHosts goes by the URLs that packages write, since an OAuth client sends through so many layers that the analysis loses its host.
func (p *Plugin) tokenHosts() map[plugin.Endpoint]*modules.Package {
	first, hosts := map[plugin.Endpoint]facts.Site{}, map[plugin.Endpoint]*modules.Package{}
	for text := range p.AllTexts {
		by := PackageAt(text.Site)
		if by == nil || !strings.HasSuffix(text.Value, "/token") || !tokenURL().MatchString(text.Value) || !signsIn().MatchString(by.Name) {
			continue
		}
		if host := facts.EndpointOf(text.Value); host != nil && text.Compare(first[*host]) < 0 {
			first[*host], hosts[*host] = text.Site, by
		}
	}
	return hosts
}

// SocketUser is a package that opens sockets, with the import in own code that leads to it.
type SocketUser struct {
	facts.Site
	*modules.Package
}

// SocketUsers does not look below an HTTP client, whose own dependencies open sockets only to reach a proxy.
// Of a package that own code does not import itself, it leaves out what is only set up on import.
func (p *Plugin) SocketUsers() (users []SocketUser) {
	opens, requests := map[*modules.Package]flow.Phase{}, map[*modules.Package]bool{}
	imports := map[*modules.Package][]*modules.Package{}
	for _, use := range p.uses {
		if use.Kind == facts.Called && use.Rule() == builtins.RawSocket &&
			plaintext.HasPrefix(use.API, "node:net.", "node:tls.connect", "Deno.connect") {
			opens[PackageAt(use.Site)] |= p.Phase(use.Place)
		}
	}
	for _, r := range p.DirectRequests {
		requests[PackageAt(r.Site)] = requests[PackageAt(r.Site)] || !r.NoHost && r.Assumed == nil
	}
	var pending []SocketUser
	for _, imported := range p.AllImports {
		switch {
		case imported.Loaded == nil || !entersPackage(imported):
		case !IsOwn(imported.Site):
			imports[PackageAt(imported.Site)] = append(imports[PackageAt(imported.Site)], imported.Loaded.Package)
		case p.Reached[imported.Module]:
			pending = append(pending, SocketUser{imported.Site, imported.Loaded.Package})
		}
	}
	seen, direct := map[*modules.Package]bool{}, len(pending)
	for i := 0; i < len(pending); i++ {
		switch user := pending[i]; {
		case seen[user.Package]:
		case opens[user.Package]&flow.InExecutor != 0, opens[user.Package] != 0 && i < direct:
			users = append(users, user)
		case !requests[user.Package]:
			for _, needed := range imports[user.Package] {
				pending = append(pending, SocketUser{user.Site, needed})
			}
		}
		seen[pending[i].Package] = true
	}
	return users
}
