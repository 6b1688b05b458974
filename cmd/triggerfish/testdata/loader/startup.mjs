// Plugins that hang or fail as they load hold up nothing, and the agent can learn why they are missing.
import assert from "node:assert/strict";
import { connect, eventually, listen, writePlugin } from "./harness.mjs";

let open;
const opened = new Promise((resolve) => open = resolve);
const gate = await listen((_request, response) => opened.then(() => response.end()));
writePlugin("data/plugins/slow", { declaredEndpoints: [gate], top: `await fetch("${gate}");`, prompt: "Be patient." });
writePlugin("data/plugins/quick", { body: "return `Bearer ${context.config.token} ${context.config.region ?? 'eu'}`;" });
writePlugin("data/plugins/dormant");
writePlugin("data/plugins/unset");
const { client, succeeds, toolNames } = await connect("plugins: {slow: {enabled: true}, quick: {enabled: true}, unset: {enabled: true, key: '${NOT_SET}'}}");

const { notLoaded, plugins } = await succeeds("plugin_list");
assert.deepEqual(notLoaded.map(({ name }) => name), ["dormant", "slow", "unset"]);
[/not enabled/, /still loading/, /NOT_SET is not set/].forEach((reason, i) => assert.match(notLoaded[i].reason, reason));
assert.deepEqual(plugins[0].warnings, ["mod.ts:6 reads the setting token, but gets no plugins.quick.token from triggerfish.yaml"]);

open();
await eventually("the slow plugin", async () => (await toolNames()).includes("plugin_slow_run"));
assert.equal((await succeeds("plugin_list")).plugins[1].systemPrompt, "Be patient.");
await client.close();
