package facts

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/taint"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
	"github.com/triggerfish/triggerfish/internal/scan/sensitive"
)

// Outlet is a way out of the plugin.
type Outlet uint8

// The outlets.
const (
	ToHost Outlet = iota
	ToModel
	ToLog
)

// Exposure is a credential that leaves the plugin for somewhere that it does not belong.
type Exposure struct {
	// Place is the last of own code on the way, if there is any.
	Place
	Credential
	Outlet Outlet
	// Endpoint is nil unless it goes to a known host.
	Endpoint *manifest.Endpoint
	Steps    []Step
}

// Exposures returns where credentials go.
func (p *Plugin) Exposures() (exposures []Exposure) {
	found := p.findCredentials()
	if len(found) == 0 {
		return nil
	}
	stops := p.findHarmless().stops
	for _, credential := range found.sorted() {
		query := taint.Query{Sources: found[credential], Whole: p.environment(), Stops: stops, Enters: noMixer}
		// Any built-in with no model may throw what it is given, and errors are shown. That is too faint a way to accuse by.
		exposures = append(exposures, p.shown(credential, p.graph().Follow(query))...)
		if len(p.Requests) > 0 {
			query.Enters = recodes
			exposures = append(exposures, p.sent(credential, query)...)
		}
	}
	sortFacts(exposures, func(e Exposure) string { return e.What })
	return exposures
}

func exposureOf(credential Credential, outlet Outlet, flow *Flow) Exposure {
	place := Place{Site: flow.Steps[len(flow.Steps)-1].Site, Assumed: flow.Assumed}
	// Own code answers for a credential that it reads and hands to a package. Otherwise the package does.
	for _, step := range flow.Steps {
		if !InPackage(flow.Steps[0].Site) && !InPackage(step.Site) {
			place.Site = step.Site
		}
	}
	if InPackage(flow.Steps[0].Site) && !InPackage(place.Site) {
		place.Site = flow.Steps[0].Site
	}
	return Exposure{Place: place, Credential: credential, Outlet: outlet, Steps: flow.Steps}
}

// shown returns where a credential gets into the log, or to the model.
func (p *Plugin) shown(credential Credential, trace *taint.Trace) (exposures []Exposure) {
	for _, use := range p.flow.Uses {
		if use.Kind == heap.Passed && use.Name == builtins.Printed && use.Assumed == nil {
			// Everything goes through a large program's helpers, and much of it is logged. Only the logger itself may be such a helper.
			flow := flowOf(trace.Into(use.Operand), Step{use.Site, "it is logged here"})
			if flow != nil && (flow.Assumed == nil || flow.Assumed.Site == placeOf(use).Function()) {
				exposures = append(exposures, exposureOf(credential, ToLog, flow))
			}
		}
	}
	if p.flow.Host == nil {
		return exposures
	}
	exports := p.flow.Host.Exports
	for _, c := range slices.Concat(p.flow.Host.Results, []heap.Cell{exports[manifest.ToolsExport], exports[manifest.PromptExport]}) {
		if path := trace.Into(c); path != nil {
			last := append([]Site{path.Source.Site}, path.Variables...)
			exposures = append(exposures, exposureOf(credential, ToModel, flowOf(path, Step{last[len(last)-1], "from here it is given to the model"})))
		}
	}
	return exposures
}

// sent returns the requests that take a credential to another host than its own.
func (p *Plugin) sent(credential Credential, query taint.Query) (exposures []Exposure) {
	trace, route := p.graph().Follow(query), p.routeOf(credential, query.Sources)
	for _, request := range p.Requests {
		if request.payload == 0 {
			continue
		}
		flow := flowOf(request.pathOf(trace), Step{cmp.Or(request.Sender, request.Site), "it is sent here"})
		if flow == nil {
			continue
		}
		if flow.Assumed = cmp.Or(flow.Assumed, request.Assumed); !route.allows(request, flow) {
			exposure := exposureOf(credential, ToHost, flow)
			exposure.Endpoint = request.Endpoint
			exposures = append(exposures, exposure)
		}
	}
	return exposures
}

// route knows where one credential may go.
type route struct {
	*Plugin
	Credential
	// chosen follows the hosts that the user or a service chooses, and others the secrets besides this one.
	chosen, others func() *taint.Trace
	// served are the payloads of the calls that may go to the provider.
	// open are those of the calls whose host may be chosen at run time.
	served, open map[heap.Cell]bool
	// named reports whether the code has the provider's address anywhere.
	named func() bool
}

func (p *Plugin) routeOf(credential Credential, sources []heap.Source) *route {
	r := &route{Plugin: p, Credential: credential, served: map[heap.Cell]bool{}, open: map[heap.Cell]bool{}}
	others := sync.OnceValue(func() []heap.Source {
		own := map[Site]bool{}
		for _, source := range sources {
			own[source.Site] = true
		}
		return slices.DeleteFunc(slices.Clone(p.flow.Secrets), func(s heap.Source) bool {
			return own[s.Site] || slices.ContainsFunc(sources, func(source heap.Source) bool { return source.Cell == s.Cell }) || slices.Contains(p.flow.Values(s.Cell), p.environment())
		})
	})
	r.others = sync.OnceValue(func() *taint.Trace { return p.graph().Follow(taint.Query{Sources: others(), Enters: recodes}) })
	r.chosen = sync.OnceValue(func() *taint.Trace {
		choosers := slices.Concat(others(), p.flow.Responses)
		if credential.IsFile {
			choosers = append(choosers, sources...)
		}
		return p.followLeading(choosers)
	})
	r.named = sync.OnceValue(func() bool { return p.namesHostOf(credential.Provider) })
	for _, request := range p.Requests {
		if r.isProvider(request.Endpoint) {
			r.served[request.payload] = true
		} else if request.Endpoint == nil {
			r.open[request.payload] = true
		}
	}
	return r
}

func (r *route) isProvider(endpoint *manifest.Endpoint) bool {
	return endpoint != nil && r.Provider != nil && r.Provider.Serves(endpoint.Host)
}

func (r *route) allows(request Request, flow *Flow) bool {
	switch endpoint := request.Endpoint; {
	case endpoint == nil && flow.Assumed != nil && (request.Tangled || request.Assumed != nil || !isOfBuiltin(flow.Assumed)):
		return true // neither the way nor the host is known, as is so of any two places in a large bundle
	case r.Credential == WholeEnvironment:
		return false
	case endpoint == nil:
		// A host that the scan lost track of is taken for the provider's, unless a tool's caller may choose it.
		isLost := request.Tangled || r.Phase(request.Place) == 0 || r.named()
		return r.chosen().To(request.urls) != nil || isLost && (flow.Assumed != nil || r.fromInput().To(request.urls) == nil)
	case r.isProvider(endpoint), r.Provider != nil && manifest.IsLoopback(endpoint.Host):
		return true
	case r.Provider != nil && r.Provider.Domains == "" && r.open[request.payload]:
		return true // it has no host that a table could know, so this is the default for the one that is chosen
	case request.Sender.Module != nil && InPackage(flow.Steps[0].Site):
		return true // a library falls back on its provider's variable, whatever host it is given
	case r.served[request.payload]:
		// One call serves several providers, each with its own key.
		return flow.Assumed != nil || r.others().To(request.payload) != nil
	}
	return flow.Assumed != nil && flow.Assumed.That == taint.SharedAssumption && r.named()
}

func (p *Plugin) namesHostOf(provider *sensitive.Provider) bool {
	return provider != nil && slices.ContainsFunc(p.flow.AllTexts(), func(text *heap.Text) bool {
		start := text.Value[:min(len(text.Value), maxHostBytes)]
		return slices.ContainsFunc(strings.Fields(provider.Domains), func(domain string) bool { return strings.Contains(start, domain) })
	})
}
