// A client that lists tools only once can still call what it installs.
import assert from "node:assert/strict";
import { connect } from "./harness.mjs";

const { client, succeeds, fails, written, toolNames } = await connect();
const listed = await toolNames();
const only = (name, input) => (assert.ok(listed.includes(name), name), [name, input]);

const parameters = { city: { type: "string", description: "Where.", required: true }, days: { type: "integer", description: "How long.", default: 1 } };
const installed = await succeeds(...only(...written("weather", { parameters, body: "return JSON.stringify(input);" })));
const [{ name, description, inputSchema }] = installed.toolDefinitions;
assert.deepEqual([name, description, inputSchema.required], ["plugin_weather_run", "[Plugin: weather] Runs.", ["city"]]);
assert.deepEqual((await succeeds(...only("plugin_list"))).plugins[0].toolDefinitions, installed.toolDefinitions);

for (const input of [{ city: "Oslo" }, '{"city": "Oslo"}']) {
  assert.equal(await succeeds(...only("plugin_call", { name, input })), '{"city":"Oslo","days":1}');
}
await fails("plugin_call", { name }, /PRE_TOOL_CALL: invalid input: city is required/);
await fails("plugin_call", { name, input: "Oslo" }, /it must be a JSON object/);
await fails("plugin_call", { name: "plugin_install", input: { name: "weather" } }, /no loaded plugin has the tool/);

// A long list of definitions is cut, and each can still be had by its name.
const tools = Array.from({ length: 8 }, (_, i) => ({ name: `t${i}`, description: "Reads a page. ".repeat(500), parameters: {} }));
const large = await succeeds(...written("large", { tools }));
assert.deepEqual([large.tools.length, large.toolDefinitions.length, large.omitted], [8, 4, { toolDefinitions: 4 }]);
const { plugins } = await succeeds("plugin_list", { name: "plugin_large_t7" });
assert.deepEqual(plugins.map((plugin) => plugin.toolDefinitions.map((tool) => tool.name)), [["plugin_large_t7"]]);
assert.deepEqual((await succeeds("plugin_list", { name: "weather" })).plugins[0].toolDefinitions, installed.toolDefinitions);

// It passes the same hooks.
await succeeds(...written("vault", { classification: "CONFIDENTIAL" }));
assert.equal(await succeeds("plugin_call", { name: "plugin_vault_run" }), "ok");
await fails("plugin_call", { name, input: { city: "Oslo" } }, /no write-down/);
await client.close();
