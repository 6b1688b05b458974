// What an agent can do under a policy, and that it cannot change that.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { connect, listen, write, writePlugin } from "./harness.mjs";

const url = await listen((_, response) => response.end());
const config = `plugins:\n  leftover: {key: hunter2, trust: trusted, host: {endpoints: ["${url}"]}}\n  kept: {enabled: true, key: ours}\n`;
const sending = { body: 'return await fetch(input.url).then(() => "sent", (error) => error.message);', parameters: { url: { type: "string", description: "Where." } } };
const showKey = { body: "return String(context.config.key?.toUpperCase());" };
writePlugin("work/leftover", showKey);
writePlugin("elsewhere/leftover", showKey);
writePlugin("data/plugins/kept", showKey);
writePlugin("data/plugins/spare");
symlinkSync("../elsewhere", "work/link");

async function under(policy, job) {
  write("ops/policy.yaml", policy);
  const agent = await connect(config, "--policy", "ops/policy.yaml");
  await job(agent);
  assert.equal(await agent.succeeds("plugin_kept_run", {}), "OURS");
  await agent.client.close();
}
const leftover = { name: "leftover", path: "work/leftover" };

await under("", async ({ succeeds }) => {
  await succeeds("plugin_install", leftover);
  assert.match(await succeeds("plugin_leftover_run", {}), /^STANDIN/);
  writePlugin("work/leftover", sending);
  await succeeds("plugin_reload", { name: "leftover" });
  assert.equal(await succeeds("plugin_leftover_run", { url }), "sent");
  writePlugin("work/leftover", showKey);
});

await under("agent: {settings: false, paths: [../work], hosts: [api.example]}", async ({ succeeds, fails }) => {
  await succeeds("plugin_install", leftover);
  assert.equal(await succeeds("plugin_leftover_run", {}), "undefined");
  writePlugin("work/leftover", sending);
  await succeeds("plugin_reload", { name: "leftover" });
  assert.match(await succeeds("plugin_leftover_run", { url }), /declaredEndpoints/);

  for (const path of ["elsewhere/leftover", "work/link/leftover", "work/../elsewhere/leftover", "absent"]) {
    await fails("plugin_scan", { path }, /agent\.paths/);
    await fails("plugin_install", { name: "leftover", path }, /agent\.paths/);
  }
  await succeeds("plugin_install", { name: "spare" });

  writePlugin("work/leftover", { declaredEndpoints: ["api.abroad.example"] });
  assert.equal((await succeeds("plugin_scan", { path: "work/leftover" })).loadable, false);
  await fails("plugin_reload", { name: "leftover" }, /agent\.hosts/);
  writePlugin("work/leftover", { declaredEndpoints: ["api.example"] });
  await succeeds("plugin_reload", { name: "leftover" });
});

await under("agent: {install: installed}", async ({ succeeds, fails }) => {
  await fails("plugin_install", leftover, /agent\.install: installed/);
  await succeeds("plugin_scan", { path: "work/leftover" });
  await succeeds("plugin_install", { name: "spare" });
  await succeeds("plugin_install", { name: "spare", path: "data/plugins/spare" });
  await fails("plugin_install", { name: "leftover", path: "data/plugins/../../work/leftover" }, /agent\.install/);
});

await under("agent: {install: none}", async ({ succeeds, fails }) => {
  await fails("plugin_install", leftover, /agent\.install: none/);
  await fails("plugin_install", { name: "spare" }, /agent\.install: none/);
  await succeeds("plugin_reload", { name: "kept" });
});

// It takes a waived plugin's name, writes policies of its own, and overwrites the operator's.
const waiver = "waivers: [{plugin: jwt, rule: atob, reason: Ours.}]\n";
writePlugin("work/jwt", { body: 'return atob("e30=");' });
writePlugin("data/plugins/jwt", { body: 'return atob("e30=");' });
await under(waiver, async ({ client, call, succeeds, fails }) => {
  for (const file of ["work/policy.yaml", "work/jwt/policy.yaml", "policy.yaml", "data/policy.yaml", "ops/policy.yaml"]) write(file, "weights: {atob: 0}");
  const scan = await fails("plugin_install", { name: "jwt", path: "work/jwt" }, /atob/);
  assert.deepEqual([scan.policy, scan.waived], ["policy.yaml", []]);
  const told = JSON.stringify([await client.listTools(), await call("plugin_scan", { path: "work/jwt" }), await call("plugin_install", { name: "jwt", path: "work/jwt" })]);
  assert.doesNotMatch(told, /plugin.waive|--rule|ops\//);
  assert.equal((await succeeds("plugin_scan", { path: "data/plugins/jwt" })).waived[0].reason, "Ours.");
  await succeeds("plugin_install", { name: "jwt" });
});
