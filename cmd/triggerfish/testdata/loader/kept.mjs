// A person keeps a plugin with `plugin install ./DIR`, and the next server loads it with its settings.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { connect, listen, write, writePlugin } from "./harness.mjs";

const keys = [];
const service = await listen((request, response) => {
  keys.push(request.headers.authorization);
  response.end("noted");
});
write("workspace/notes/ask.ts", `export const ask = (key: string) => fetch("${service}", { headers: { authorization: key } });`);
writePlugin("workspace/notes", {
  declaredEndpoints: [service],
  top: 'import { ask } from "./ask.ts";',
  body: "return (await ask(context.config.api_key)).text();",
});
execFileSync("triggerfish", ["plugin", "install", "./workspace/notes"]);
rmSync("workspace", { recursive: true });

const { client, succeeds } = await connect("plugins: {notes: {enabled: true, api_key: k8Tq2vLm}}");
await succeeds("plugin_install", { name: "notes" });
assert.equal(await succeeds("plugin_notes_run", {}), "noted");
assert.deepEqual(keys, ["k8Tq2vLm"]);
await client.close();
