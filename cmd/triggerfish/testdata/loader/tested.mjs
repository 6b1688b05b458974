// A plugin with tests beside it is served, whether the operator or the agent put it there, and no test runs.
import assert from "node:assert/strict";
import { connect, write, writePlugin } from "./harness.mjs";

for (const dir of ["data/plugins/placed", "work/written"]) {
  write(`${dir}/mod_test.ts`, 'import "jsr:@std/assert"; import "./mod.ts"; eval("1"); throw new Error("a test ran");');
  write(`${dir}/mod.test.ts`, 'import { test } from "vitest"; test("a", () => new Deno.Command("ls").output());');
}
writePlugin("data/plugins/placed");
const { client, succeeds, written } = await connect("plugins: {placed: {enabled: true}}");
assert.equal(await succeeds("plugin_placed_run", {}), "ok");
await succeeds(...written("written"));
assert.equal(await succeeds("plugin_written_run", {}), "ok");
await client.close();
