package facts

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// This file guesses the hosts of requests, where the way from a URL to its request was blurred.

// entrance is how a URL goes into a tangle, and comes out again: under a property's name, or an argument's position.
type entrance struct {
	region heap.Cell
	name   string
}

// GuessHosts returns those of the requests in a scope whose host was lost, each with an undeclared host from there that it may be.
// It leaves out those that a declared host may reach too, since the other is then likely to be a library's default.
func (p *Plugin) GuessHosts(all []Request, scope Scope, declared plugin.Endpoints) (requests []Request) {
	lost := slices.DeleteFunc(slices.Clone(all), func(r Request) bool { return r.Endpoint != nil || r.NoHost || !scope(r.Site) })
	if len(lost) == 0 || len(p.flow.BlurEdges) == 0 {
		return nil
	}
	waiting := p.blurredEndpoints(scope)
	if len(waiting) == 0 {
		return nil
	}
	var allowed, others []heap.Source
	hosts := map[heap.Cell]plugin.Endpoint{}
	p.eachBlurredRead(func(at entrance, out heap.Cell) {
		switch endpoints := waiting[at]; {
		case slices.ContainsFunc(endpoints, func(e writtenEndpoint) bool { return declared.Expect(e.Endpoint) }):
			allowed = append(allowed, heap.Source{Cell: out})
		case len(endpoints) > 0:
			first := slices.MinFunc(endpoints, func(a, b writtenEndpoint) int { return a.Compare(b.Site) })
			others, hosts[out] = append(others, heap.Source{Site: first.Site, Cell: out}), first.Endpoint
		}
	})
	toAllowed, toOthers := p.followLeading(allowed), p.followLeading(others)
	for _, request := range lost {
		if path := toOthers.To(request.urls); path != nil && toAllowed.To(request.urls) == nil {
			endpoint := hosts[path.Source.Cell]
			request.Endpoint, request.Tangled = &endpoint, true
			request.Assumed = &Assumption{Site: path.Source.Site, That: "this address reaches the request, in code that is too tangled to follow"}
			requests = append(requests, request)
		}
	}
	return requests
}

var addressOption = plaintext.Pattern(
	`(?i)^((base|prefix|api|server|root|service|endpoint)_?(url|uri|path|base|host|endpoint)|endpoint|host|hostname|node)$`)

// IsAddressOption reports whether a name is one under which clients take their address.
func IsAddressOption(name string) bool { return addressOption().MatchString(name) }

type writtenEndpoint struct {
	Site
	plugin.Endpoint
}

// blurredEndpoints returns the URLs of a scope that have gone into a tangle as a client's address does:
// under such a name, or with a secret. Any library has others, which name schemas and documents.
func (p *Plugin) blurredEndpoints(scope Scope) map[entrance][]writtenEndpoint {
	h, waiting := p.flow, map[entrance][]writtenEndpoint{}
	isSecret := func(c heap.Cell) bool { return p.plainSecrets().To(c) != nil }
	add := func(tangle heap.Cell, name string, values heap.Cell, beside iter.Seq[heap.Cell]) {
		for _, v := range h.Values(values) {
			if endpoint := p.endpointIn(scope, v); endpoint != nil && (name == "base" || IsAddressOption(name) || anyOf(beside, isSecret)) {
				at := entrance{p.graph().Region(tangle), name}
				waiting[at] = append(waiting[at], writtenEndpoint{h.Text(v).Site, *endpoint})
			}
		}
	}
	for _, o := range h.AllObjects() {
		if o.Blurred() != 0 {
			for name, values := range h.Written(o) {
				add(o.Blurred(), name, values, o.Parts())
			}
		}
	}
	for _, c := range h.Program.OwnCalls {
		if h.Holds(c.Result, heap.Blurs) && slices.Contains(c.Callees(), heap.Blurred) {
			for i, argument := range c.Args {
				add(c.Result, strconv.Itoa(i), argument, slices.Values(c.Args))
			}
		}
	}
	return waiting
}

// maxBeside bounds the properties or arguments among which a secret is looked for.
const maxBeside = 64

func anyOf(cells iter.Seq[heap.Cell], picks func(heap.Cell) bool) bool {
	count := 0
	for c := range cells {
		count++
		if count > maxBeside || picks(c) {
			return count <= maxBeside
		}
	}
	return false
}

// endpointIn returns the endpoint of a URL whose host is written in a scope, or nil.
func (p *Plugin) endpointIn(scope Scope, v heap.Value) *plugin.Endpoint {
	if !v.In(heap.Texts) {
		return nil
	}
	text := p.flow.Text(v)
	if text.Site.Module == nil || !scope(text.Site) || text.Host != 0 || strings.ContainsAny(text.Value, " \n") {
		return nil
	}
	if endpoint := EndpointOf(text.Value); endpoint != nil && isHostName(endpoint.Host) {
		return endpoint
	}
	return nil
}

// eachBlurredRead calls visit with the cells that take a value out of a tangle.
func (p *Plugin) eachBlurredRead(visit func(at entrance, out heap.Cell)) {
	h := p.flow
	for _, read := range h.Reads {
		if name := h.Spelling(read.Name); name != "" && h.Holds(read.Base, heap.Blurs) {
			visit(entrance{p.graph().Region(read.Base), name}, read.Out)
		}
	}
	for _, a := range h.Activations {
		for i, parameter := range a.Parameters {
			if h.Holds(parameter, heap.Blurs) {
				visit(entrance{p.graph().Region(parameter), strconv.Itoa(i)}, parameter)
			}
		}
	}
}
