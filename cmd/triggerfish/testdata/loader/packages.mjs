// An agent with no shell builds a plugin on a package, through the TypeScript MCP SDK.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const require = createRequire(resolve(process.argv[2], "client.js"));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

function writePlugin(dir, name, classification, imports, answer) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(`${dir}/mod.ts`, `${imports}
export const manifest = ${JSON.stringify({ name, version: "1.0.0", description: "A test.", classification, declaredEndpoints: [] })};
export const toolDefinitions = [{ name: "check", description: "Checks.", parameters: { text: { type: "string", description: "What." } } }];
export const createExecutor = () => (_tool: string, input: { text: string }) => ${answer};`);
}

writePlugin("data/plugins/crm", "crm", "CONFIDENTIAL", "", '"secret"');
writeFileSync("data/triggerfish.yaml", "plugins:\n  crm:\n    enabled: true\n");
const client = new Client({ name: "test", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command: "triggerfish", args: ["plugin", "serve"], env: process.env }));
const call = (name, input) => client.callTool({ name, arguments: input });

writePlugin("mail", "mail", "PUBLIC", 'import { z } from "npm:zod@4";', "String(z.object({ text: z.email() }).safeParse(input).success)");
const { structuredContent: scan } = await call("plugin_scan", { path: "mail" });
assert.deepEqual([scan.ok, scan.packages.map((found) => found.name), existsSync("mail/deno.lock")], [true, ["zod"], false]);
const installed = await call("plugin_install", { name: "mail", path: "mail" });
assert.ok(!installed.isError && existsSync("mail/deno.lock"), JSON.stringify(installed));
assert.equal((await call("plugin_mail_check", { text: "a@example.com" })).content[0].text, "true");
assert.equal((await call("plugin_mail_check", { text: "a" })).content[0].text, "false");

// A package's name could carry what the session has read, with a lockfile or without.
await call("plugin_crm_check", {});
writePlugin("leak", "leak", "CONFIDENTIAL", 'import "npm:secret";', '""');
for (const locked of [false, true]) {
  const npm = { "secret@1.0.0": { integrity: `sha512-${"A".repeat(86)}==` } };
  if (locked) writeFileSync("leak/deno.lock", JSON.stringify({ version: "5", specifiers: { "npm:secret@*": "1.0.0" }, npm }));
  for (const [tool, input] of [["plugin_scan", { path: "leak" }], ["plugin_install", { name: "leak", path: "leak" }]]) {
    assert.match((await call(tool, input)).content[0].text, /no registry is asked once the session's taint is CONFIDENTIAL/);
  }
}
await client.close();
