// What the scripts share: plugins on disk, a loopback service, and the TypeScript MCP SDK's client.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";

export const require = createRequire(resolve(process.argv[2], "client.js"));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ToolListChangedNotificationSchema } = require("@modelcontextprotocol/sdk/types.js");

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

// The plugin has one tool, `run`, unless tools are given. Its body starts on line 6.
export function writePlugin(dir, { top = "", body = 'return "ok";', prompt = "", parameters = {}, tools, ...manifest } = {}) {
  manifest = { name: dir.split("/").at(-1), version: "1.0.0", description: "A test.", classification: "PUBLIC", trust: "sandboxed", declaredEndpoints: [], ...manifest };
  write(`${dir}/mod.ts`, `export const manifest = ${JSON.stringify(manifest)};
export const toolDefinitions = ${JSON.stringify(tools ?? [{ name: "run", description: "Runs.", parameters }])};
export const systemPrompt = ${JSON.stringify(prompt)};
${top}
export const createExecutor = (context: any) => async (tool: string, input: any) => {
${body}
};`);
}

export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

export async function eventually(what, happened) {
  for (const deadline = Date.now() + 60_000; !await happened(); await setTimeout(20)) assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
}

// This process stands for a new client each time, unless a script calls reconnect.
export function connect(config = "", ...flags) {
  write("data/triggerfish.yaml", config);
  rmSync("data/sessions", { recursive: true, force: true });
  return reconnect("triggerfish", "plugin", "serve", "--allow-private-network", ...flags);
}

export async function reconnect(command, ...args) {
  const client = new Client({ name: "test", version: "1.0.0" });
  const transport = new StdioClientTransport({ command, args, env: process.env });
  await client.connect(transport);
  const call = (name, input, options) => client.callTool({ name, arguments: input }, undefined, options);
  return {
    client,
    call,
    pid: transport.pid,
    toolNames: async () => (await client.listTools()).tools.map((tool) => tool.name).sort(),
    listChanged: () => new Promise((done) => client.setNotificationHandler(ToolListChangedNotificationSchema, done)),
    // The arguments of succeeds or fails, for a plugin that the agent writes.
    written(name, plugin) {
      writePlugin(`work/${name}`, plugin);
      return ["plugin_install", { name, path: `work/${name}` }];
    },
    async succeeds(name, input) {
      const { isError, content, structuredContent } = await call(name, input);
      assert.ok(!isError, JSON.stringify(content));
      if (structuredContent) assert.deepEqual(JSON.parse(content[0].text), structuredContent);
      return structuredContent ?? content[0].text;
    },
    async fails(name, input, pattern) {
      const result = await call(name, input);
      assert.equal(result.isError, true, JSON.stringify(result));
      assert.match(result.content[0].text, pattern);
      return result.structuredContent ?? result.content[0].text;
    },
  };
}
