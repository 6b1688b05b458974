// The taint outlasts a restart of the server, but not its client.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import process from "node:process";
import { connect, reconnect, write, writePlugin } from "./harness.mjs";

async function taintOf({ succeeds, client }) {
  const { taint } = await succeeds("plugin_list");
  await client.close();
  return taint;
}
const restart = () => reconnect("triggerfish", "plugin", "serve");

if (process.argv[3] === "as another client") {
  const agent = await restart();
  console.log((await agent.succeeds("plugin_list")).taint);
  await agent.succeeds("plugin_crm_run");
  await agent.client.close();
} else {
  writePlugin("data/plugins/crm", { classification: "CONFIDENTIAL" });
  writePlugin("data/plugins/open");
  const config = "plugins: {crm: {enabled: true}, open: {enabled: true}}";
  const first = await connect(config);
  await first.succeeds("plugin_open_run");
  await first.client.close();
  const second = await restart();
  await second.succeeds("plugin_open_run");
  await second.succeeds("plugin_crm_run");
  process.kill(second.pid, "SIGKILL");

  const third = await restart();
  await third.fails("plugin_open_run", {}, /no write-down/);
  assert.equal(await taintOf(third), "CONFIDENTIAL");
  assert.equal(await taintOf(await reconnect("sh", "-c", "triggerfish plugin serve; true")), "CONFIDENTIAL");
  assert.equal(statSync("data/sessions").mode & 0o777, 0o700);

  const asAnother = () => execFileSync(process.execPath, [...process.argv.slice(1), "as another client"], { encoding: "utf8" }).trim();
  assert.deepEqual([asAnother(), asAnother()], ["PUBLIC", "PUBLIC"]);
  assert.equal(await taintOf(await restart()), "CONFIDENTIAL");
  assert.equal(readdirSync("data/sessions").length, 1, "the records of clients that have ended are removed");

  const unrecorded = await connect(config);
  write("file", "");
  symlinkSync("../file", "data/sessions");
  await unrecorded.fails("plugin_crm_run", {}, /could not be recorded/);
  rmSync("data/sessions");
  await unrecorded.succeeds("plugin_crm_run");
  await unrecorded.client.close();
}
