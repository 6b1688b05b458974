// An agent's whole session with `triggerfish plugin serve`, through the TypeScript MCP SDK.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { connect, listen, writePlugin as writeAny } from "./harness.mjs";

const origin = await listen((request, response) => response.end(`sunny in ${request.url.slice(1)}`));

function writePlugin(dir, { name = "weather", version = "1.0.0", classification = "PUBLIC", tools = ["forecast"], answer = "text" }) {
  const parameters = { city: { type: "string", description: "Where.", required: true } };
  writeAny(dir, {
    version, classification, declaredEndpoints: [origin], prompt: `Ask ${name} ${version}.`,
    tools: tools.map((name) => ({ name, description: "Answers.", parameters })),
    body: `const text = await (await fetch("${origin}/" + input.city)).text();\nreturn ${answer};`,
  });
}

writePlugin("data/plugins/crm", { name: "crm", classification: "CONFIDENTIAL", tools: ["find"] });
writePlugin("data/plugins/dormant", { name: "dormant" });
const { client, succeeds, fails, toolNames, listChanged } = await connect("plugins: {crm: {enabled: true}}");

const atStart = ["plugin_call", "plugin_crm_find", "plugin_install", "plugin_list", "plugin_reload", "plugin_scan"];
assert.equal(client.getInstructions(), "Ask crm 1.0.0.");
assert.equal(client.getServerCapabilities().tools.listChanged, true);
assert.deepEqual(await toolNames(), atStart);

writePlugin("workspace/weather", { tools: ["forecast", "history"] });
const scan = await succeeds("plugin_scan", { path: "workspace/weather" });
assert.deepEqual([scan.ok, scan.warnings, scan.scannedFiles], [true, [], ["mod.ts"]]);
await fails("plugin_scan", { path: "workspace" }, /mod\.ts/);
await fails("plugin_scan", {}, /path/);
await fails("plugin_install", { name: "weather" }, /no plugin named "weather" is installed/);

let changed = listChanged();
assert.equal((await succeeds("plugin_install", { name: "weather", path: "workspace/weather" })).systemPrompt, "Ask weather 1.0.0.");
await changed;
assert.deepEqual(await toolNames(), [...atStart, "plugin_weather_forecast", "plugin_weather_history"]);
assert.deepEqual((await client.listTools()).tools.find((tool) => tool.name === "plugin_weather_forecast"), {
  name: "plugin_weather_forecast",
  description: "[Plugin: weather] Answers. [Classification: PUBLIC]",
  inputSchema: { type: "object", properties: { city: { type: "string", description: "Where." } }, required: ["city"] },
});
assert.equal(await succeeds("plugin_weather_forecast", { city: "Oslo" }), "sunny in Oslo");
await fails("plugin_weather_forecast", undefined, /city is required/);

writePlugin("workspace/weather", { answer: "eval(text)" });
assert.equal((await succeeds("plugin_scan", { path: "workspace/weather" })).ok, false);
const refusal = await fails("plugin_reload", { name: "weather" }, /mod\.ts:7:8: .*\[eval\]/);
assert.deepEqual(refusal.warnings, ["eval() detected in mod.ts:7"]);
assert.equal(await succeeds("plugin_weather_forecast", { city: "Oslo" }), "sunny in Oslo");

writePlugin("workspace/weather", { version: "1.1.0", answer: "text.toUpperCase()" });
changed = listChanged();
assert.equal((await succeeds("plugin_reload", { name: "weather" })).systemPrompt, "Ask weather 1.1.0.");
await changed;
assert.deepEqual(await toolNames(), [...atStart, "plugin_weather_forecast"]);
assert.equal(await succeeds("plugin_weather_forecast", { city: "Oslo" }), "SUNNY IN OSLO");

assert.deepEqual((await succeeds("plugin_list")).plugins.map(({ toolDefinitions: _, ...rest }) => rest), [
  { name: "crm", version: "1.0.0", classification: "CONFIDENTIAL", trust: "sandboxed", tools: ["plugin_crm_find"], source: resolve("data/plugins/crm") },
  { name: "weather", version: "1.1.0", classification: "PUBLIC", trust: "sandboxed", tools: ["plugin_weather_forecast"], source: resolve("workspace/weather") },
]);

await succeeds("plugin_crm_find", { city: "Oslo" });
await fails("plugin_weather_forecast", { city: "Oslo" }, /no write-down/);
await client.close();
