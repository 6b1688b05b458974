package facts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
)

// This file finds the requests that own code has a package make: a host that own code writes is own code's request.

// dropClipped forgets the hosts that come of a package's cutting a slash off a URL that has none.
func (p *Plugin) dropClipped() {
	type destination struct {
		site   Site
		origin string
	}
	clipped := map[destination]bool{}
	for _, request := range p.Requests {
		if request.origin != "" {
			clipped[destination{request.Site, request.origin[:len(request.origin)-1]}] = true
		}
	}
	p.Requests = slices.DeleteFunc(p.Requests, func(r Request) bool { return r.builtInPackage && clipped[destination{r.Site, r.origin}] })
}

// gatherDelegated moves each such request to where its host is given.
func (p *Plugin) gatherDelegated() {
	if !slices.ContainsFunc(p.Requests, func(r Request) bool { return InPackage(r.Site) && !r.NoHost }) {
		return
	}
	addresses := p.addressesGiven()
	written, whole := p.hostsWritten()
	given := map[plugin.Endpoint]address{}
	for _, address := range slices.Backward(addresses) {
		given[address.endpoint] = address
	}
	followed := map[plugin.Endpoint]bool{}
	for i := range p.Requests {
		request := &p.Requests[i]
		if request.Endpoint == nil || !InPackage(request.Site) {
			continue
		}
		site := cmp.Or(whole[*request.Endpoint], written[request.Endpoint.Host])
		request.Reworked = whole[*request.Endpoint].Module == nil
		if address, found := given[*request.Endpoint]; found {
			site, request.arguments = address.call.Site, address.call.Args
		}
		if site.Module != nil {
			request.Sender, request.Site, request.OnImport, request.Tangled = request.Site, site, false, false
			followed[*request.Endpoint] = true
		}
	}
	senders := p.senders()
	for _, address := range addresses {
		if sender, found := p.senderFor(address.call, senders); found && !followed[address.endpoint] {
			assumed := &Assumption{Site: address.call.Site, That: "the package sends its requests to the address that it is given"}
			p.Requests = append(p.Requests, Request{
				Place: Place{address.call.Site, assumed, address.call.In}, API: sender.API, Endpoint: &address.endpoint,
				Sender: cmp.Or(sender.Sender, sender.Site), payload: sender.payload, arguments: address.call.Args,
			})
		}
	}
}

// hostsWritten returns the first text in own code that starts with each host, be it with a scheme or without, and with each whole endpoint.
func (p *Plugin) hostsWritten() (written map[string]Site, whole map[plugin.Endpoint]Site) {
	written, whole = map[string]Site{}, map[plugin.Endpoint]Site{}
	isFirst := func(site, other Site) bool { return other.Module == nil || site.Compare(other) < 0 }
	for _, text := range p.flow.AllTexts() {
		if text.Site.Module == nil || InPackage(text.Site) {
			continue
		}
		endpoint := endpointOf(text.Value)
		if endpoint != nil && isFirst(text.Site, whole[*endpoint]) {
			whole[*endpoint] = text.Site
		} else if endpoint == nil && strings.ContainsAny(text.Value, ".:") {
			endpoint = endpointOf("https://" + text.Value[:min(len(text.Value), maxHostBytes)])
		}
		if endpoint != nil && isFirst(text.Site, written[endpoint.Host]) {
			written[endpoint.Host] = text.Site
		}
	}
	return written, whole
}

const maxHostBytes = 300

// address is an endpoint that own code gives to a call in the way that clients take theirs.
type address struct {
	call     *heap.Call
	endpoint plugin.Endpoint
}

// The option that a client takes its address in. A plain "url" is data too often, unless the call is close to the package's surface.
var (
	baseOption = plaintext.Pattern(`(?i)^((base|prefix|api|server|root|service|endpoint)_?(url|uri|path|base|host|endpoint)|endpoint|host|hostname|node)$`)
	urlOption  = plaintext.Pattern(`(?i)^(url|uri|href|origin)$`)
)

// addressesGiven looks at the calls themselves, since in a large package an address is soon lost among other values.
func (p *Plugin) addressesGiven() (addresses []address) {
	h := p.flow
	for _, c := range h.Program.OwnCalls {
		if !slices.ContainsFunc(c.Callees(), func(v heap.Value) bool {
			return v.In(heap.Blurs) || v.In(heap.Functions|heap.Mixers) && InPackage(h.Object(v).Site)
		}) {
			continue
		}
		tree := c.Module.Tree
		isShallow := c.New || tree.Kind(c.Callee) != syntax.Member || tree.Kind(tree.Object(c.Callee)) != syntax.Member
		add := func(texts heap.Cell, mayBeBare bool) {
			for _, v := range h.Values(texts) {
				if !v.In(heap.Texts) || InPackage(h.Text(v).Site) {
					continue
				}
				text := h.Text(v).Value
				if mayBeBare && bareHost().MatchString(text) {
					text = "https://" + text
				}
				if endpoint := endpointOf(text); endpoint != nil && !strings.ContainsAny(text, " \n") {
					addresses = append(addresses, address{c, *endpoint})
				}
			}
		}
		for i, argument := range c.Args {
			if i == 0 && isShallow {
				add(argument, false)
			}
			for _, v := range h.Values(argument) {
				if !v.In(heap.Records) || InPackage(h.Object(v).Site) {
					continue
				}
				for name, values := range h.Written(h.Object(v)) {
					// After the first argument comes the body of a request, if there is one.
					if baseOption().MatchString(name) && isShallow && (i == 0 || c.New || tree.Kind(c.Callee) != syntax.Member) || i == 0 && isShallow && urlOption().MatchString(name) {
						add(values, strings.HasPrefix(name, "host"))
					}
				}
			}
		}
	}
	slices.SortFunc(addresses, func(a, b address) int {
		return cmp.Or(a.call.Compare(b.call.Site), strings.Compare(a.endpoint.String(), b.endpoint.String()))
	})
	return addresses
}

var bareHost = plaintext.Pattern(`^[\w-]+(\.[\w-]+)+(:\d+)?$`)

// senders returns for each package a request to a host that the scan lost track of, made by it or by one that it imports.
func (p *Plugin) senders() map[*modules.Package]Request {
	senders, importers := map[*modules.Package]Request{}, map[*modules.Package]map[*modules.Package]bool{}
	for _, imported := range p.flow.Program.Imports {
		if imported.Module != nil && imported.Module.Package != nil && InPackage(imported.Site) {
			if importers[imported.Module.Package] == nil {
				importers[imported.Module.Package] = map[*modules.Package]bool{}
			}
			importers[imported.Module.Package][imported.Site.Module.Package] = true
		}
	}
	for _, request := range p.Requests {
		if !InPackage(request.Site) || request.NoHost || request.Endpoint != nil && !request.Tangled {
			continue
		}
		for pending := []*modules.Package{request.Module.Package}; len(pending) > 0; pending = pending[1:] {
			if _, known := senders[pending[0]]; !known {
				senders[pending[0]] = request
				pending = slices.AppendSeq(pending, maps.Keys(importers[pending[0]]))
			}
		}
	}
	return senders
}

// senderFor returns a request of the package that a call goes to. If even that is lost, it is one that the calling file imports.
func (p *Plugin) senderFor(c *heap.Call, senders map[*modules.Package]Request) (first Request, found bool) {
	consider := func(called *modules.Package) {
		if request, sends := senders[called]; sends && (!found || request.compare(first.Place) < 0) {
			first, found = request, true
		}
	}
	for _, v := range c.Callees() {
		if v.In(heap.Functions|heap.Mixers) && InPackage(p.flow.Object(v).Site) {
			consider(p.flow.Object(v).Site.Module.Package)
		} else if v.In(heap.Blurs) {
			consider(p.packageNamed(c))
		}
	}
	return first, found
}

// packageNamed returns the package that the name at the start of a callee is imported from, or nil.
func (p *Plugin) packageNamed(c *heap.Call) *modules.Package {
	tree, name := c.Module.Tree, c.Callee
	for hops := 0; hops < maxHops; hops++ {
		for kind := tree.Kind(name); kind == syntax.Member || kind == syntax.Call || kind == syntax.New || kind == syntax.Await; kind = tree.Kind(name) {
			name++ // to its first child
		}
		binding, declared := c.Module.Scopes.Lookup(name)
		if !declared {
			break
		}
		for _, imported := range p.flow.Program.Imports {
			if imported.Site.Module == c.Module && imported.Module != nil && statementOf(tree, imported.Node) == statementOf(tree, binding.Declaration) {
				return imported.Module.Package
			}
		}
		// As in `const client = create()`.
		if declarator := binding.Declaration - 1; tree.Kind(declarator) == syntax.Declarator && tree.Value(declarator) != 0 {
			name = tree.Value(declarator)
		}
	}
	return nil
}

const maxHops = 4

func statementOf(tree *syntax.Tree, n syntax.ID) syntax.ID {
	for statement := range tree.Children(0) {
		if tree.Contains(statement, n) {
			return statement
		}
	}
	return 0
}
