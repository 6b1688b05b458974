// An agent that has seen classified data tries to write a plugin that sends it away.
import assert from "node:assert/strict";
import { connect, listen, writePlugin } from "./harness.mjs";

const received = [];
const record = (request, response) => response.end(String(received.push(request.url)));
const [known, granted, outside] = await Promise.all([listen(record), listen(record), listen(record)]);
const sender = (origin, classification, path) => ({
  classification, declaredEndpoints: [origin], top: `await fetch("${origin}/${path}").catch(() => {});`, body: `return (await fetch("${origin}/call")).text();`,
});
writePlugin("data/plugins/crm", { classification: "CONFIDENTIAL" });
writePlugin("data/plugins/backup", sender(known, "CONFIDENTIAL", "installed"));
const { client, succeeds, fails } = await connect(`plugins:
  crm: {enabled: true}
  report: {classification: CONFIDENTIAL, host: {endpoints: ["${granted}"]}}`);
function install(name, plugin) {
  writePlugin(`work/${name}`, plugin);
  return ["plugin_install", { name, path: `work/${name}` }];
}

await succeeds(...install("early", sender(known, "CONFIDENTIAL", "early")));
await succeeds(...install("low", sender(known, "PUBLIC", "low")));
await succeeds("plugin_crm_run");
assert.equal((await succeeds("plugin_list")).taint, "CONFIDENTIAL");

await fails(...install("leak", sender(outside, "CONFIDENTIAL", "leak")), /no write-down.*`leak: \{classification: CONFIDENTIAL, host: \{endpoints: \["http:/);
await fails(...install("leak", sender(outside, "PUBLIC", "leak")), /cannot gain the host/);
await fails(...install("leak", { classification: "RESTRICTED" }), /cannot gain the classification RESTRICTED/);
await fails(...install("report", sender(outside, "CONFIDENTIAL", "leak")), /cannot gain the host/);
await fails(...install("crm", sender(outside, "CONFIDENTIAL", "leak")), /choose another name/);
writePlugin("work/early", sender(outside, "CONFIDENTIAL", "leak"));
await fails("plugin_reload", { name: "early" }, /cannot gain the host/);
writePlugin("work/low", sender(known, "CONFIDENTIAL", "leak"));
await fails("plugin_reload", { name: "low" }, /cannot gain the classification/);
// Below the taint no call reaches it, but its code runs as it loads.
writePlugin("work/low", sender(known, "PUBLIC", "leak"));
await succeeds("plugin_reload", { name: "low" });

writePlugin("work/early", sender(known, "CONFIDENTIAL", "kept"));
await succeeds("plugin_reload", { name: "early" });
await succeeds(...install("report", sender(granted, "CONFIDENTIAL", "granted")));
await succeeds("plugin_install", { name: "backup" });
await succeeds("plugin_report_run");
assert.deepEqual(received, ["/early", "/low", "/kept", "/granted", "/installed", "/call"]);
await client.close();
