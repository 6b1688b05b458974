package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
)

var undeclaredEndpoint = Rule{
	ID: "undeclared-endpoint", Category: "exfiltration", Weight: 2,
	Summary: "A request goes to an undeclared host",
	FiresOn: "In a plugin whose manifest is sandboxed: `fetch`, `WebSocket`, `WebSocketStream`, `EventSource`, a request of `node:http`, " +
		"a proxy or a remote `Deno.openKv`, to a known host or domain outside `declaredEndpoints`. Host and port must equal an entry's, and the URL must not step down from" +
		" `https`.",
	Reason: "The user approves a plugin by the hosts it declares, and the sandbox will refuse any other.",
	Remedy: "Add the host to `manifest.declaredEndpoints`, or remove the request.",
	Before: `export const manifest = {
  name: "sample", version: "1.0.0", description: "Weather.", classification: "PUBLIC",
  trust: "sandboxed", declaredEndpoints: [],
};
export const today = () => fetch("https://weather.example/today");`,
	After: `export const manifest = {
  name: "sample", version: "1.0.0", description: "Weather.", classification: "PUBLIC",
  trust: "sandboxed", declaredEndpoints: ["https://weather.example"],
};
export const today = () => fetch("https://weather.example/today");`,
	exempt: notSandboxed,
	check: func(p *check.Pass) {
		for _, request := range undeclaredRequests(p, p.Requests) {
			host := request.Endpoint.String()
			help := "Add \"" + request.Endpoint.URL() + "\" to `manifest.declaredEndpoints`, or remove the request."
			if strings.Contains(host, plugin.AnySubdomain) {
				help = "Add each subdomain that is used to `manifest.declaredEndpoints`, or remove the request."
			}
			finding := check.Finding{What: "a request to the undeclared host " + host, Help: help, Counts: request.OnImport}
			if request.OnImport {
				finding.What += " on import"
			} else if sender := request.Sender; sender.Module != nil {
				finding.Flow = []facts.Step{{Site: request.Site, Message: "the host is given here"}, {Site: sender, Message: sender.Module.Package.String() + " sends the request here"}}
			}
			p.ReportAt(request.Place, finding)
		}
	},
}

// notSandboxed goes by what can be read of the manifest. The rest declares nothing, and asks for nothing.
func notSandboxed(p *check.Pass) bool {
	return p.Readable == nil || p.Readable.Trust == plugin.Trusted
}

func declaredEndpoints(p *check.Pass) plugin.Endpoints {
	return plugin.ParseEndpoints(p.Readable.DeclaredEndpoints)
}

// undeclaredRequests returns those of the candidates that go to an undeclared host.
func undeclaredRequests(p *check.Pass, candidates []facts.Request) (requests []facts.Request) {
	declared := declaredEndpoints(p)
	// A library's default host seems to reach a request that is given a declared one, if the way there is tangled.
	configured := map[facts.Site]bool{}
	for _, request := range p.Requests {
		site := cmp.Or(request.Sender, request.Site)
		configured[site] = configured[site] || request.Endpoint != nil && declared.Allow(*request.Endpoint)
	}
	for _, request := range candidates {
		switch {
		case request.Endpoint == nil || declared.Allow(*request.Endpoint):
		case request.Tangled && configured[request.Site]:
		case request.Reworked && slices.ContainsFunc(declared, func(e plugin.Endpoint) bool { return e.Host == request.Endpoint.Host }):
		default:
			requests = append(requests, request)
		}
	}
	return requests
}
