package rules

import (
	"github.com/triggerfish/triggerfish/internal/scan/flow/builtins"
)

var networkListener = Rule{
	ID: builtins.Listener, Category: "network-listener", Weight: 3,
	Summary: "The plugin listens for connections",
	FiresOn: "`Deno.listen*`, `Deno.serve*`, `Deno.upgradeWebSocket`, and the servers of `node:http`, `https`, `http2`, `net` and `tls`.",
	Reason:  "A listener lets others give the plugin orders without the agent or the user.",
	Remedy:  "Return results from the executor. To learn of events, poll the service with `fetch` when a tool is called.",
	Before:  `export const start = () => Deno.serve(() => new Response("ok"));`,
	After:   `export const createExecutor = () => () => "ok";`,
}
