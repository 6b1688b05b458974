package blame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/usage"
)

// This file finds the addresses that own code gives to a package. In a large package an address is soon lost among
// other values, so it looks at the calls themselves.

// address is an endpoint that own code gives to a call in the way that clients take theirs.
type address struct {
	facts.Address
	endpoint plugin.Endpoint
}

var (
	// urlOption is data too often to be taken for an address, other than in the first argument.
	urlOption = plaintext.Pattern(`(?i)^(url|uri|href|origin)$`)
	bareHost  = plaintext.Pattern(`^[\w-]+(\.[\w-]+)+(:\d+)?$`)
)

// place is an argument of a call into a package, or a property of one, where a client may take its address.
type place struct {
	facts.Address
	// option is the property's name, and is empty for the first argument itself.
	option string
}

// places returns those that isOption picks by name, and those that any client may use.
func (p *Plugin) places(isOption func(string) bool) (places []place) {
	for _, c := range p.OwnCalls() {
		if !mayCallPackage(c) || isDeepInClient(c) {
			continue
		}
		for i, argument := range c.Arguments() {
			if i == 0 {
				places = append(places, place{Address: facts.Address{Call: c, Values: argument}})
			}
			for name, values := range argument.Properties(IsOwn) {
				if isOption(name) && !mayBeBody(c, i) || i == 0 && urlOption().MatchString(name) {
					places = append(places, place{facts.Address{Call: c, Values: values, IsBareHost: strings.HasPrefix(name, "host")}, name})
				}
			}
		}
	}
	return places
}

func (at place) addresses() (addresses []address) {
	for _, text := range at.Values.Texts() {
		if at.IsBareHost && bareHost().MatchString(text.Value) {
			text.Value = "https://" + text.Value
		}
		if endpoint := facts.EndpointOf(text.Value); endpoint != nil && IsOwn(text.Site) && !strings.ContainsAny(text.Value, " \n") {
			addresses = append(addresses, address{at.Address, *endpoint})
		}
	}
	return addresses
}

func (p *Plugin) addressesGiven() (addresses []address) {
	for _, at := range p.places(facts.IsAddressOption) {
		addresses = append(addresses, at.addresses()...)
	}
	slices.SortFunc(addresses, func(a, b address) int {
		return cmp.Or(a.Call.Compare(b.Call.Site), strings.Compare(a.endpoint.String(), b.endpoint.String()))
	})
	return addresses
}

func mayCallPackage(c facts.Call) bool {
	return c.CallsBlurred() || slices.ContainsFunc(c.Definitions(), func(site facts.Site) bool { return !IsOwn(site) })
}

// isDeepInClient picks a call such as `client.hooks.create(…)`, whose arguments are data for the service.
func isDeepInClient(c facts.Call) bool {
	return !c.IsNew() && usage.MemberDepth(c.Module.Tree, c.Callee()) > 1
}

// mayBeBody picks a method's arguments after the first, as in `client.post(path, body)`.
func mayBeBody(c facts.Call, index int) bool {
	return index > 0 && !c.IsNew() && usage.MemberDepth(c.Module.Tree, c.Callee()) > 0
}

// assumeSent adds a possible request for each address that is given to a package which sends to a host that the scan lost track of.
func (p *Plugin) assumeSent(addresses []address, senders map[*modules.Package]facts.Request) {
	for _, address := range addresses {
		if lost, sends := p.lostRequest(address.Call, senders); sends {
			request := lost.Redirected(address.Address, &address.endpoint)
			request.Assumed = &facts.Assumption{Site: request.Site, That: "the package sends its requests to the address that it is given"}
			p.Requests = append(p.Requests, Request{Request: request})
		}
	}
}

// lostRequest returns the first request of the senders that a call may be made to.
func (p *Plugin) lostRequest(c facts.Call, senders map[*modules.Package]facts.Request) (first facts.Request, sends bool) {
	for _, called := range p.packagesCalled(c) {
		if request, isSender := senders[called]; isSender && (!sends || request.Order(first.Place) < 0) {
			first, sends = request, true
		}
	}
	return first, sends
}

// senders returns for each package a request to a host that the scan lost track of, made by it or by one that it imports.
func (p *Plugin) senders() map[*modules.Package]facts.Request {
	senders, importers := map[*modules.Package]facts.Request{}, p.importers()
	for _, request := range p.Requests {
		if IsOwn(request.Site) || request.NoHost || request.Endpoint != nil && !request.Tangled {
			continue
		}
		for pending := []*modules.Package{PackageAt(request.Site)}; len(pending) > 0; pending = pending[1:] {
			if _, known := senders[pending[0]]; !known {
				senders[pending[0]], pending = request.Request, append(pending, importers[pending[0]]...)
			}
		}
	}
	return senders
}

// importers lets a client answer for the HTTP library that it is built on.
func (p *Plugin) importers() map[*modules.Package][]*modules.Package {
	importers := map[*modules.Package][]*modules.Package{}
	for _, imported := range p.AllImports {
		if imported.Loaded != nil && entersPackage(imported) && !IsOwn(imported.Site) {
			importers[imported.Loaded.Package] = append(importers[imported.Loaded.Package], PackageAt(imported.Site))
		}
	}
	return importers
}

func (p *Plugin) packagesCalled(c facts.Call) (packages []*modules.Package) {
	for _, definition := range c.Definitions() {
		packages = append(packages, PackageAt(definition))
	}
	if c.CallsBlurred() {
		packages = append(packages, p.packageNamed(c))
	}
	return packages
}

// packageNamed is for a call whose function is lost. It returns the package that the name at the callee's start is imported from, or nil.
func (p *Plugin) packageNamed(c facts.Call) *modules.Package {
	for _, statement := range usage.Declarations(c.Module.Tree, c.Module.Scopes, c.Callee()) {
		for _, imported := range p.AllImports {
			if imported.Module == c.Module && imported.Loaded != nil && c.Module.Tree.Contains(statement, imported.Node) {
				return imported.Loaded.Package
			}
		}
	}
	return nil
}
