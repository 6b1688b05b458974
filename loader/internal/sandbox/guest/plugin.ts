// The program that hosts one plugin.

import type { Classification, Context } from "../../../../internal/cli/starter/triggerfish.d.ts";
import { describe, notify, serve, session } from "./channel.ts";
import { confine } from "./confine.ts";
import { importBundle } from "./module.ts";

type Executor = (tool: string, input: unknown) => unknown;
type Log = Context["log"]["info"];

interface Exports {
  manifest: unknown;
  toolDefinitions: unknown;
  systemPrompt: unknown;
  createExecutor(context: Context): Executor | Promise<Executor>;
}

interface Start {
  name: string;
  config: Context["config"];
  /** The classification levels, by rank. */
  levels: Classification[];
}

let plugin: Exports;
let executor: Executor;

function render(value: unknown): string {
  if (typeof value === "string" || value instanceof Error) return describe(value);
  // Not shortened here: the host could not recognise a part of a secret.
  return Deno.inspect(value, { breakLength: Infinity, compact: true, strAbbreviateSize: Infinity });
}

function logAt(level: string): Log {
  return (message, fields) => notify("log", { level, message: render(message), fields: fields === undefined ? "" : render(fields) });
}

function createContext({ name, config, levels }: Start): Context {
  return {
    pluginName: name,
    config,
    getSessionTaint: (): Classification => levels[session.taint],
    escalateTaint(level: Classification): void {
      const rank = levels.indexOf(level);
      if (rank < 0) throw new TypeError(`escalateTaint takes one of ${levels.join(", ")}, not ${Deno.inspect(level)}`);
      session.taint = Math.max(session.taint, rank);
      notify("escalate", level);
    },
    log: { debug: logAt("debug"), info: logAt("info"), warn: logAt("warn"), error: logAt("error") },
  };
}

serve({
  async load({ code, sandboxed }: { code: string; sandboxed: boolean }): Promise<object> {
    if (sandboxed) confine();
    plugin = await importBundle(code, sandboxed);
    const { manifest, toolDefinitions, systemPrompt } = plugin;
    return { manifest, toolDefinitions, systemPrompt };
  },

  async start(args: Start): Promise<void> {
    if (typeof plugin.createExecutor !== "function") throw new TypeError("the export createExecutor is not a function");
    executor = await plugin.createExecutor(createContext(args));
    if (typeof executor !== "function") throw new TypeError("createExecutor must return a function (toolName, input)");
  },

  async call({ tool, input }: { tool: string; input: unknown }): Promise<string | null> {
    const result = await executor(tool, input) ?? null;
    if (result === null || typeof result === "string") return result;
    throw new TypeError(`the executor must return a string or null, not a value of type ${typeof result}; use JSON.stringify`);
  },
});
