package facts

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

// Request is one destination of a network call.
type Request struct {
	Place
	API string
	// Endpoint is nil when the host is chosen at run time. Its host starts with "*." when only the subdomain is.
	Endpoint *manifest.Endpoint
	// NoHost is set for a call that reaches no host, but that a sandbox may still refuse.
	NoHost bool
	// Tangled is set if the URL may also be a value that was blurred.
	Tangled bool
	// OnImport is set if importing a package is enough to make it.
	OnImport bool
	// Sender is the place in a package that makes it for own code.
	// Reworked is set if own code gives only the host, and the scheme or port may be that package's default.
	Sender   Site
	Reworked bool

	// origin is how the URL starts, and builtInPackage says that a package put it together.
	origin         string
	builtInPackage bool
	payload        heap.Cell
	// arguments are what own code gives that package along with the host.
	arguments []heap.Cell
}

func (p *Plugin) addRequests(use heap.Use) {
	h, request := p.flow, Request{Place: placeOf(use), API: use.Builtin.Name, payload: use.Payload}
	request.Tangled = len(use.Call.Args) > 0 && h.Holds(use.Call.Args[0], heap.Blurs)
	request.OnImport = !request.Tangled && h.MadeOnImport(use.Call)
	if !h.Holds(use.Operand, heap.Texts) {
		p.Requests = append(p.Requests, request)
	}
	for _, v := range h.Values(use.Operand) {
		if !v.In(heap.Texts) {
			continue
		}
		switch text := h.Text(v); scheme(text.Value) {
		case "data", "blob":
		case "file":
			p.References = append(p.References, Reference{Place: request.Place, Name: request.API + " of a file: URL", Rule: builtins.Filesystem})
			p.addAccess(request.Place, FileAccess, strings.TrimPrefix(strings.TrimPrefix(text.Value, modules.RootURL), "file://"))
		default:
			request.Endpoint, request.origin = p.destination(use, text), heap.Origin(text.Value)
			request.builtInPackage = text.Site.Module == nil || InPackage(text.Site)
			p.Requests = append(p.Requests, request)
		}
	}
}

func scheme(text string) string {
	name, _ := modules.Scheme(text)
	return name
}

// notHosts are the values that are plainly no host. Where they stand beside texts, values were mixed up on the way.
const notHosts = heap.Records | heap.Functions | heap.Promises | heap.KnownNumbers | heap.Booleans | heap.Blurs

// destination returns the endpoint of a URL, or nil unless its host is known to be one.
func (p *Plugin) destination(use heap.Use, url *heap.Text) *manifest.Endpoint {
	endpoint := endpointOf(url.Value)
	switch {
	case endpoint == nil || p.flow.Holds(url.Host, notHosts):
		return nil
	case url.Host != 0 && !strings.ContainsAny(endpoint.Host, ".:") && endpoint.Host != "localhost":
		return nil // a word that is put after "//" is more often a piece of something else
	case use.Assumed != nil && len(use.Call.Args) > 0 && p.flow.Holds(use.Call.Args[0], notHosts):
		return nil // neither the function nor its argument is known
	}
	return endpoint
}

func endpointOf(text string) *manifest.Endpoint {
	origin := heap.Origin(text)
	if decoded, err := url.PathUnescape(origin); err == nil {
		origin = decoded
	}
	endpoint, err := manifest.ParseEndpoint(strings.Replace(origin, "//"+Hole+".", "//", 1))
	if origin == "" || err != nil {
		return nil
	}
	if strings.Contains(origin, Hole) {
		endpoint.Host = manifest.AnySubdomain + endpoint.Host
	}
	return &endpoint
}

// Step is one place on the way to a finding.
type Step struct {
	Site
	Message string
}

// Leak is the way of a secret into a request.
type Leak struct {
	Steps   []Step
	Assumed *Assumption
}

// Leak returns how a secret gets into a request, or nil if none does.
func (p *Plugin) Leak(request Request) *Leak {
	path := p.secrets().To(request.payload)
	for _, argument := range request.arguments {
		if path == nil || path.Assumed != nil {
			path = cmp.Or(p.secrets().Into(argument), path)
		}
	}
	if path == nil {
		return nil
	}
	leak := &Leak{Assumed: path.Assumed}
	if path.Source.Module != nil {
		leak.Steps = []Step{{path.Source.Site, path.Source.Message}}
	}
	for _, site := range path.Variables {
		leak.Steps = append(leak.Steps, Step{site, fmt.Sprintf("it passes through `%s`", site.Module.Tree.Name(site.Node))})
	}
	leak.Steps = append(leak.Steps, Step{cmp.Or(request.Sender, request.Site), "it is sent here"})
	return leak
}

// BlurredSecret returns where a secret was first among values that could not be kept apart, or nil.
func (p *Plugin) BlurredSecret() *Assumption {
	if len(p.flow.Spills) == 0 || len(p.flow.Secrets) == 0 {
		return nil
	}
	return p.secrets().Blurred()
}
