package rules

import (
	"strings"

	"github.com/triggerfish/triggerfish/internal/scan/check"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/manifest"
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
  declaredEndpoints: [],
};
export const today = () => fetch("https://weather.example/today");`,
	After: `export const manifest = {
  name: "sample", version: "1.0.0", description: "Weather.", classification: "PUBLIC",
  declaredEndpoints: ["weather.example"],
};
export const today = () => fetch("https://weather.example/today");`,
	exempt: notSandboxed,
	check: func(p *check.Pass) {
		for _, request := range undeclaredRequests(p) {
			host := request.Endpoint.String()
			help := "Add \"" + host + "\" to `manifest.declaredEndpoints`, or remove the request."
			if strings.Contains(host, manifest.AnySubdomain) {
				help = "Add each subdomain that is used to `manifest.declaredEndpoints`, or remove the request."
			}
			p.Advise(request.Place, "a request to the undeclared host "+host, help)
		}
	},
}

func notSandboxed(p *check.Pass) bool { return !p.Sandboxed() }

func undeclaredRequests(p *check.Pass) (requests []facts.Request) {
	declared := manifest.ParseEndpoints(p.Manifest.DeclaredEndpoints)
	// A library's default host seems to reach a request that is given a declared one, if the way there is tangled.
	configured := map[facts.Site]bool{}
	for _, request := range p.Requests {
		configured[request.Site] = configured[request.Site] || request.Endpoint != nil && declared.Allow(*request.Endpoint)
	}
	for _, request := range p.Requests {
		if request.Endpoint != nil && !declared.Allow(*request.Endpoint) && (!request.Tangled || !configured[request.Site]) {
			requests = append(requests, request)
		}
	}
	return requests
}
