package rules

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
)

var rawSocket = Rule{
	ID: builtins.RawSocket, Category: "network-listener", Weight: 3,
	Summary: "A raw socket is opened",
	FiresOn: "`Deno.connect*`, `Deno.startTls`, `Deno.resolveDns`, `Deno.QuicEndpoint`, the sockets of `node:net` and `tls`, `node:dgram` " +
		"and `node:dns`; `socketPath` or `createConnection` in a request or an agent of `node:http`; a proxy of `Deno.createHttpClient` on a " +
		"socket. Not `isIP`.",
	Reason: "Sockets and DNS queries go around the list of declared endpoints.",
	Remedy: "Use the service's HTTP API with `fetch`, and list its host in `declaredEndpoints`.",
	Before: `export const open = () => Deno.connect({ hostname: "db.example", port: 5432 });`,
	After:  `export const query = () => fetch("https://db.example/rest/v1/items");`,
}
