package facts

import (
	"slices"
	"strings"
	"sync"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/flow/taint"
	"github.com/triggerfish/triggerfish/internal/scan/text/sensitive"
)

// route knows where one credential may go.
type route struct {
	*Plugin
	Credential
	// chosen follows the hosts that the user or a service chooses, and others the secrets besides this one.
	chosen, others func() *taint.Trace
	// served are the payloads of the calls that may go to the provider.
	// open are those of the calls whose host may be chosen at run time.
	served, open map[heap.Cell]bool
	servedAt     map[Site]bool
	// named reports whether the code has the provider's address anywhere.
	named func() bool
}

func (p *Plugin) routeOf(credential Credential, sources []heap.Source, requests []Request) *route {
	r := &route{Plugin: p, Credential: credential, served: map[heap.Cell]bool{}, open: map[heap.Cell]bool{}, servedAt: map[Site]bool{}}
	others := sync.OnceValue(func() []heap.Source {
		own := map[Site]bool{}
		for _, source := range sources {
			own[source.Site] = true
		}
		return slices.DeleteFunc(slices.Clone(p.flow.Secrets), func(s heap.Source) bool {
			isSame := slices.ContainsFunc(sources, func(source heap.Source) bool { return source.Cell == s.Cell })
			return own[s.Site] || isSame || slices.Contains(p.flow.Values(s.Cell), p.environment())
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
	for _, request := range requests {
		if r.isProvider(request.Endpoint) {
			r.served[request.payload], r.servedAt[request.Site] = true, true
		} else if request.Endpoint == nil {
			r.open[request.payload] = true
		}
	}
	return r
}

func (r *route) isProvider(endpoint *plugin.Endpoint) bool {
	return endpoint != nil && r.Provider != nil && r.Provider.Serves(endpoint.Host)
}

func (r *route) allows(request Request, flow *Flow) bool {
	switch endpoint := request.Endpoint; {
	case isFarFetched(request, flow):
		return true
	case r.Credential == WholeEnvironment:
		return false
	case endpoint == nil:
		// A host that the scan lost track of is taken for the provider's, unless a tool's caller may choose it.
		isLost := request.Tangled || r.Phase(request.Place) == 0 || r.named()
		return r.chosen().To(request.urls) != nil || isLost && (flow.Assumed != nil || r.fromInput().To(request.urls) == nil)
	case r.isProvider(endpoint), r.Provider != nil && plugin.IsLoopback(endpoint.Host):
		return true
	case r.Provider != nil && r.Provider.Domains == "" && r.open[request.payload]:
		return true // it has no host that a table could know, so this is the default for the one that is chosen
	case r.servedAt[request.Site] && r.isKeptForProvider(flow):
		return true
	case r.served[request.payload]:
		// One call serves several providers, each with its own key.
		return flow.Assumed != nil || r.others().To(request.payload) != nil
	}
	return flow.Assumed != nil && flow.Assumed.That == taint.SharedAssumption && r.named()
}

// isKeptForProvider reports whether a test on the way lets the credential go on only if a host is the provider's.
func (r *route) isKeptForProvider(flow *Flow) bool {
	return slices.ContainsFunc(flow.Steps[:len(flow.Steps)-1], func(step Step) bool {
		return r.usage(step.Module).NeedsMatch(step.Node, func(constant string) bool {
			return r.Provider.Serves(constant) || r.isProvider(EndpointOf(constant))
		})
	})
}

// isFarFetched reports whether both the way and the request are guesses. Two guesses join any two places in a large bundle.
func isFarFetched(request Request, flow *Flow) bool {
	if flow.Assumed == nil || flow.Assumed.That == heap.BlurAssumption {
		return false
	}
	return request.Tangled || request.Endpoint == nil && (request.Assumed != nil || !isOfBuiltin(flow.Assumed))
}

// MaxHostBytes is how much of the start of a text is searched for a host.
const MaxHostBytes = 300

func (p *Plugin) namesHostOf(provider *sensitive.Provider) bool {
	return provider != nil && slices.ContainsFunc(p.flow.AllTexts(), func(text *heap.Text) bool {
		start := text.Value[:min(len(text.Value), MaxHostBytes)]
		return slices.ContainsFunc(strings.Fields(provider.Domains), func(domain string) bool { return strings.Contains(start, domain) })
	})
}
