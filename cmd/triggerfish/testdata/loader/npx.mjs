// An agent starts the server through npx, and a restart keeps the taint. .ci/adoption runs this where it has installed the npm package.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import process from "node:process";
import { reconnect, write, writePlugin } from "./harness.mjs";

const start = () => reconnect("npx", "--no", "--", "triggerfish-tools", "plugin", "serve");

if (process.argv[3] === "as another client") {
  const agent = await start();
  console.log((await agent.succeeds("plugin_list")).taint);
  await agent.client.close();
} else {
  cpSync("greeter", "data/plugins/greeter", { recursive: true });
  writePlugin("data/plugins/crm", { classification: "CONFIDENTIAL" });
  write("data/triggerfish.yaml", "plugins: {crm: {enabled: true}, greeter: {enabled: true}}");
  const first = await start();
  assert.equal(await first.succeeds("plugin_greeter_greet", { name: "Ada" }), "Hello, Ada!");
  await first.succeeds("plugin_crm_run");
  await first.client.close();

  const second = await start();
  await second.fails("plugin_greeter_greet", { name: "Ada" }, /no write-down/);
  assert.equal((await second.succeeds("plugin_list")).taint, "CONFIDENTIAL");
  await second.client.close();

  assert.equal(execFileSync(process.execPath, [...process.argv.slice(1), "as another client"], { encoding: "utf8" }).trim(), "PUBLIC");
}
