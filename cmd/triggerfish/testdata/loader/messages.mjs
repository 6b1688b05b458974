// No message ends the session, and none that the server sends is too long for the client.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { connect, write, writePlugin } from "./harness.mjs";

writePlugin("data/plugins/crm", { classification: "CONFIDENTIAL", body: `
  if (input.print) for (let line = 1; line <= 30; line++) console.log("step " + line);
  if (input.fail) throw new Error(input.fail.repeat(input.times));
  return (input.text ?? "").repeat(input.times);` });
const { client, call, succeeds, fails } = await connect("plugins: {crm: {enabled: true}}");
await succeeds("plugin_crm_run");

await assert.rejects(call("plugin_crm_run", { deep: JSON.parse("[".repeat(1000) + "]".repeat(1000)) }), /nested 1003 deep/);
await assert.rejects(call("plugin_crm_run", { text: '"}\\'.repeat(6 << 20) }), /over the limit of 16 MiB/);
await assert.rejects(call("x".repeat(12 << 20)), /does not fit in one message/);
for (const text of ["x", "é", "😀", '"', "\u0001", "<"]) {
  const result = await succeeds("plugin_crm_run", { text, times: 12e6 / JSON.stringify(text).replace(/^"|"$/g, "").length | 0 });
  assert.match(result.slice(-200), /The result was cut: this is the first \d+ of its \d+ bytes/);
  assert.ok(result.isWellFormed() && !result.includes("\uFFFD"));
}
assert.equal((await succeeds("plugin_crm_run", { text: "x", times: 9e6 })).length, 9e6);
assert.ok((await fails("plugin_crm_run", { fail: "boom ", times: 3e6 }, /boom.*…/)).length < 20_000);
assert.doesNotMatch(await fails("plugin_crm_run", { print: true, fail: "boom", times: 1 }, /last lines that it printed:\n {2}step 21\n[^]*step 30$/), /step 20/);
assert.doesNotMatch(await fails("plugin_crm_run", { fail: "boom", times: 1 }, /boom/), /step/);

writePlugin("work/noisy", { top: Array.from({ length: 90 }, (_, i) => `import "./part${i}.ts";`).join("") });
for (let i = 0; i < 90; i++) write(`work/noisy/part${i}.ts`, `eval("${i}"); atob("${i}"); fetch("https://host${i}.example/");` + (i === 89 ? "Deno.listen({ port: 1 });" : ""));
for (const scan of [await succeeds("plugin_scan", { path: "work/noisy" }), await fails("plugin_install", { name: "noisy", path: "work/noisy" }, /rejected/)]) {
  assert.ok(JSON.stringify(scan).length < 25_000);
  assert.ok(scan.findings.some((finding) => finding.fixes[0]?.safe));
  assert.equal(new Set(scan.findings.map((finding) => finding.rule)).size, 4);
  assert.deepEqual([scan.findings.length + scan.omitted.findings, scan.warnings.length, scan.capabilities.length + scan.omitted.capabilities], [271, scan.findings.length, 90]);
}
assert.equal((await succeeds("plugin_list")).taint, "CONFIDENTIAL");
await client.close();

// What the SDK's client cannot send.
const server = spawn("triggerfish", ["plugin", "serve"], { stdio: ["pipe", "pipe", "inherit"] });
const answers = createInterface(server.stdout)[Symbol.asyncIterator]();
async function ask(line) {
  server.stdin.write(line + "\n");
  return JSON.parse((await answers.next()).value);
}
const ping = (id) => `{"jsonrpc":"2.0","id":${id},"method":"ping"}`;
assert.equal((await ask("{oops")).error.code, -32700);
await ask('{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}');
for (const line of ["[]", "7", "null", "{}", "\u0000\uFFFF", ping("{}"), ping(1) + ping(2), '{"jsonrpc":"2.0","id":1,"method":7}', '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":null}']) {
  assert.ok((await ask(line)).error, line);
}
assert.equal((await ask('{"id":"a","method":"ping"}')).id, "a");
const batch = await ask(`[${ping(1)}, ${ping(1)}, 7, {"jsonrpc":"2.0","method":"notifications/initialized"}, ${ping(2)}]`);
assert.deepEqual(batch.map((answer) => answer.id ?? answer.error.code).sort(), [-32600, -32600, 1, 2]);
assert.deepEqual(await ask(`\r\n{"jsonrpc":"2.0","id":9,"result":{}}\n\uFEFF${ping(3)}\r`), { jsonrpc: "2.0", id: 3, result: {} });
server.stdin.end();
assert.deepEqual(await once(server, "exit"), [0, null]);
