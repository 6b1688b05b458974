package facts

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/taint"
)

// Request is one destination of a network call.
type Request struct {
	Place
	API string
	// Endpoint is nil when the host is chosen at run time. Its host starts with "*." when only the subdomain is.
	Endpoint *plugin.Endpoint
	// NoHost is set for a call that reaches no host, but that a sandbox may still refuse.
	NoHost bool
	// Tangled is set if the URL may also be a value that was blurred.
	Tangled bool
	// Origin is how its URL starts, and Built where that is put together.
	Origin string
	Built  Site
	// Call is the zero Call if NoHost is set. Sender is its place, if the request has been moved from there.
	Call   Call
	Sender Site

	urls, payload heap.Cell
	// address is what own code gives a package in their place. The arguments of that call are sent too.
	address Address
}

// Address is what a call is given to say where requests go.
type Address struct {
	Call   Call
	Values Values
	// IsBareHost is set if it is given as a host, which needs no scheme.
	IsBareHost bool
}

// WithAddress returns the request as one that also sends whatever the address's call is given.
func (r Request) WithAddress(address Address) Request {
	r.address = address
	return r
}

// Redirected returns a request that sends the same as r does, but to an address. to is nil if that is known only at run time.
func (r Request) Redirected(address Address, to *plugin.Endpoint) Request {
	return Request{Place: address.Call.Place(), API: r.API, Endpoint: to, Sender: cmp.Or(r.Sender, r.Site), payload: r.payload,
		address: address}
}

// Destination is what the requests of one place are ordered by.
func (r Request) Destination() string {
	if r.Endpoint == nil {
		return r.API + "<nil>"
	}
	return r.API + r.Endpoint.String()
}

func (p *Plugin) addRequests(use heap.Use) {
	h, request := p.flow, Request{Place: placeOf(use), API: use.Builtin.Name, urls: use.Operand, payload: use.Payload}
	request.Tangled = len(use.Call.Args) > 0 && h.Holds(use.Call.Args[0], heap.Blurs)
	request.Call = p.callOf(use.Call)
	if !h.Holds(use.Operand, heap.Texts) {
		p.DirectRequests = append(p.DirectRequests, request)
	}
	urls := p.texts(use.Operand)
	for _, v := range h.Values(use.Operand) {
		if !v.In(heap.Texts) || isHalfBuilt(h.Text(v).Value, urls) {
			continue
		}
		switch text := h.Text(v); scheme(text.Value) {
		case "data", "blob":
		case "file":
			p.FileFetches = append(p.FileFetches, Reference{Place: request.Place, Name: request.API + " of a file: URL", Rule: builtins.Filesystem})
			p.addAccess(Access{Place: request.Place, Kind: FileAccess, Way: builtins.Reads, names: use.Operand, read: use.Call.Result,
				call: use.Call.Site}, text.Value)
		default:
			request.Endpoint, request.Origin, request.Built = p.destination(use, text), heap.Origin(text.Value), text.Site
			p.DirectRequests = append(p.DirectRequests, request)
		}
	}
}

// isHalfBuilt reports whether a URL has a host that cannot exist, because a part of it is missing. The analysis ignores
// the order of statements, so it has a base before its slash is added, or a subdomain before it is set.
func isHalfBuilt(url string, others []string) bool {
	origin := heap.Origin(url)
	if _, host, _ := strings.Cut(origin, "://"); strings.HasPrefix(host, ".") || strings.Contains(host, "..") {
		return true
	}
	return slices.ContainsFunc(others, func(other string) bool {
		base := heap.Origin(other)
		glued, extends := strings.CutPrefix(origin, base)
		isOneWord := glued != "" && !strings.Contains(glued, ":") && !strings.Contains(glued, Hole)
		if !extends || base == "" || !isOneWord || path.Ext(origin) == path.Ext(base) {
			return false
		}
		_, exists := publicsuffix.PublicSuffix(strings.ToLower(strings.TrimPrefix(path.Ext(origin), ".")))
		return !exists && glued[0] != '.'
	})
}

func scheme(text string) string {
	name, _ := plugin.CutScheme(text)
	return name
}

// notHosts are the values that are plainly no host. Where they stand beside texts, values were mixed up on the way.
const notHosts = heap.Records | heap.Functions | heap.Promises | heap.KnownNumbers | heap.Booleans | heap.Blurs

// destination returns the endpoint of a URL, or nil unless its host is known to be one.
func (p *Plugin) destination(use heap.Use, url *heap.Text) *plugin.Endpoint {
	endpoint := EndpointOf(url.Value)
	switch {
	case endpoint == nil:
		return nil
	case p.flow.Holds(url.Host, notHosts) && slices.ContainsFunc(p.texts(url.Host), func(text string) bool { return text != Hole }):
		return nil // else what is known of the host was written around those values
	case url.Host != 0 && !isHostName(endpoint.Host):
		return nil // a word that is put after "//" is more often a piece of something else
	case use.Assumed != nil && len(use.Call.Args) > 0 && p.flow.Holds(use.Call.Args[0], notHosts):
		return nil // neither the function nor its argument is known
	}
	return endpoint
}

func isHostName(name string) bool { return strings.ContainsAny(name, ".:") || name == "localhost" }

// EndpointOf returns where a URL leads, which may hold Holes, or nil if that is not known.
func EndpointOf(text string) *plugin.Endpoint {
	origin := heap.Origin(text)
	if decoded, err := url.PathUnescape(origin); err == nil {
		origin = decoded
	}
	endpoint, err := plugin.ParseEndpoint(strings.Replace(origin, "//"+Hole+".", "//", 1))
	if origin == "" || err != nil || strings.ContainsAny(endpoint.Host, "*{") { // only an entry can be a pattern
		return nil
	}
	if strings.Contains(origin, Hole) {
		endpoint.Host = plugin.AnySubdomain + endpoint.Host
	}
	return &endpoint
}

// Leak returns how a secret gets into a request, or nil if none does.
func (p *Plugin) Leak(request Request) *Flow {
	return request.flowIn(p.secrets())
}

// flowIn returns how what a trace follows gets into the request, or nil.
func (r Request) flowIn(trace *taint.Trace) *Flow {
	path := trace.To(r.payload)
	for _, argument := range r.address.Call.Arguments() {
		if path == nil || path.Assumed != nil {
			path = cmp.Or(trace.Into(argument.cell), path)
		}
	}
	return flowOf(path, Step{cmp.Or(r.Sender, r.Site), "it is sent here"})
}
