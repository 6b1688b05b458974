package blame

import (
	"cmp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
)

// This file places the requests that own code has a package make: a host that own code writes is own code's request.

// Request is a request at the place that answers for it.
type Request struct {
	facts.Request
	// OnImport is set if importing a package is enough to make it.
	OnImport bool
	// reworked is set if own code gives only the host, so that the scheme or the port may be a package's default.
	reworked bool
}

func (p *Plugin) assignRequests() {
	for _, request := range p.DirectRequests {
		p.Requests = append(p.Requests,
			Request{Request: request, OnImport: !request.NoHost && !request.Tangled && p.isMadeOnImport(request.Call)})
	}
	if slices.ContainsFunc(p.Requests, func(r Request) bool { return !IsOwn(r.Site) && !r.NoHost }) {
		p.Requests = withoutClipped(p.Requests)
		addresses := p.addressesGiven()
		followed := p.moveToOwnCode(addresses)
		senders := p.senders()
		p.assumeSent(slices.DeleteFunc(addresses, func(a address) bool { return followed[a.endpoint] }), senders)
		facts.Sort(p.Requests, Request.Destination)
		p.Handed = p.handedAtRunTime(senders)
	}
	for _, request := range p.GuessHosts(p.plainRequests(), IsOwn, p.options.Declared) {
		p.Guessed = append(p.Guessed, Request{Request: request})
	}
}

// withoutClipped leaves out the hosts that come of a package's cutting a slash off a URL that has none.
func withoutClipped(requests []Request) []Request {
	type destination struct {
		site   facts.Site
		origin string
	}
	clipped := map[destination]bool{}
	for _, request := range requests {
		if request.Origin != "" {
			clipped[destination{request.Site, request.Origin[:len(request.Origin)-1]}] = true
		}
	}
	return slices.DeleteFunc(requests, func(r Request) bool {
		return (r.Built.Module == nil || !IsOwn(r.Built)) && clipped[destination{r.Site, r.Origin}]
	})
}

// moveToOwnCode moves a package's request to where own code gives or writes its host, and returns the endpoints of those that it moves.
func (p *Plugin) moveToOwnCode(addresses []address) map[plugin.Endpoint]bool {
	hosts, endpoints := p.hostsWritten()
	given, moved := map[plugin.Endpoint]facts.Address{}, map[plugin.Endpoint]bool{}
	for _, address := range slices.Backward(addresses) {
		given[address.endpoint] = address.Address
	}
	for i, request := range p.Requests {
		if request.Endpoint == nil || IsOwn(request.Site) {
			continue
		}
		to := *request.Endpoint
		request.reworked = endpoints[to].Module == nil
		if address, isGiven := given[to]; isGiven {
			request.Request = request.WithAddress(address)
		}
		if site := cmp.Or(given[to].Call.Site, endpoints[to], hosts[to.Host]); site.Module != nil {
			request.Sender, request.Site, request.OnImport, request.Tangled = request.Site, site, false, false
			moved[to] = true
		}
		p.Requests[i] = request
	}
	return moved
}

// hostsWritten returns the first text in own code that starts with each host, with a scheme or without, and with each whole endpoint.
func (p *Plugin) hostsWritten() (hosts map[string]facts.Site, endpoints map[plugin.Endpoint]facts.Site) {
	hosts, endpoints = map[string]facts.Site{}, map[plugin.Endpoint]facts.Site{}
	for text := range p.AllTexts {
		if !IsOwn(text.Site) {
			continue
		}
		endpoint := facts.EndpointOf(text.Value)
		if endpoint != nil && text.Compare(endpoints[*endpoint]) < 0 {
			endpoints[*endpoint] = text.Site
		} else if endpoint == nil && strings.ContainsAny(text.Value, ".:") {
			endpoint = facts.EndpointOf("https://" + text.Value[:min(len(text.Value), facts.MaxHostBytes)])
		}
		if endpoint != nil && text.Compare(hosts[endpoint.Host]) < 0 {
			hosts[endpoint.Host] = text.Site
		}
	}
	return hosts, endpoints
}

func (p *Plugin) plainRequests() (requests []facts.Request) {
	for _, request := range p.Requests {
		requests = append(requests, request.Request)
	}
	return requests
}

// Undeclared returns those of the candidates that go to an undeclared host, and not merely to a library's default.
func (p *Plugin) Undeclared(candidates []Request) []Request {
	configured := map[facts.Site]bool{}
	for _, request := range p.Requests {
		site := cmp.Or(request.Sender, request.Site)
		configured[site] = configured[site] || p.isDeclared(request.Endpoint)
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(r Request) bool {
		return r.Endpoint == nil || p.isDeclared(r.Endpoint) || hasDefaultHost(r, configured) || hasDefaultPort(r, p.options.Declared)
	})
}

func (p *Plugin) isDeclared(host *plugin.Endpoint) bool {
	return host != nil && p.options.Declared.Expect(*host)
}

// hasDefaultHost picks a library's default host, which seems to reach a request that is given a declared one if the way is tangled.
func hasDefaultHost(r Request, configured map[facts.Site]bool) bool {
	return r.Tangled && configured[r.Site]
}

// hasDefaultPort picks a declared host that a package has put together with a scheme or a port of its own.
func hasDefaultPort(r Request, declared plugin.Endpoints) bool {
	return r.reworked && slices.ContainsFunc(declared, func(e plugin.Endpoint) bool { return e.Host == r.Endpoint.Host })
}
