// What comes back from a plugin, and what it may import.
import assert from "node:assert/strict";
import process from "node:process";
import { connect, write, writePlugin } from "./harness.mjs";

const text = { type: "string", description: "A test." };
writePlugin("data/plugins/honest", {
  top: 'import { Buffer } from "node:buffer";',
  body: `const { api_key, project_key, site, max_tokens } = context.config;
    return ["401 for /?key=" + encodeURIComponent(api_key), Buffer.from(api_key).toString("base64url"), project_key, site, max_tokens].join(" ");`,
});
writePlugin("data/plugins/echo", { parameters: { text }, body: 'if (tool && input.text.startsWith("!")) throw new Error(input.text); return input.text;' });
writePlugin("data/plugins/lazy", {
  parameters: { text },
  body: `const where = (globalThis as any).where ??= {
      data: "data:text/javascript,export default 1", spaced: " DATA:text/javascript,export default 1", os: "node:os",
      blob: URL.createObjectURL(new Blob(["export default 1"], { type: "text/javascript" })),
    };
    const [how, name] = input.text.split(" ");
    if (how === "import") return typeof (await import(where[name])).default;
    const Kind = how === "web" ? Worker : (await import("node:worker_threads")).Worker;
    return typeof new Kind(new URL(where[name]), { type: "module" });`,
});
const waivers = ["eval", "remote-import", "opaque-access"].map((rule) => `{plugin: lazy, rule: ${rule}, reason: A test.}`);
write("policy.yaml", `waivers: [${waivers}]`);
process.env.SITE = "acme-corporation.example";
const { client, succeeds, fails } = await connect(`plugins:
  honest: {enabled: true, api_key: Zq7/Wx+4Lm9Rt2, project_key: ENGINE, site: "\${SITE}", max_tokens: 4096}
  echo: {enabled: true}
  lazy: {enabled: true}`, "--policy", "policy.yaml");

assert.equal(await succeeds("plugin_honest_run"), "401 for /?key=[plugins.honest.api_key] [plugins.honest.api_key] ENGINE acme-corporation.example 4096");

const misleading = "a\u{E0068}\u{E0069}b\u202Ec\x1b[2Kd\x9b1me";
assert.equal(await succeeds("plugin_echo_run", { text: misleading }), "a<U+E0068><U+E0069>b<U+202E>c<U+001B>[2Kd<U+009B>1me");
await fails("plugin_echo_run", { text: "!" + misleading }, /!a<U\+E0068><U\+E0069>b<U\+202E>c<U\+001B>/);
const ordinary = "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F} 👩\u200D💻 \u2067שלום\u2069\u200F می\u200Cروم\r\n\ttab";
assert.equal(await succeeds("plugin_echo_run", { text: ordinary }), ordinary);

for (const text of ["import data", "import spaced", "import blob", "web data", "web blob", "node data"]) {
  await fails("plugin_lazy_run", { text }, /cannot run a (data|blob): URL/);
}
assert.equal(await succeeds("plugin_lazy_run", { text: "import os" }), "object");
await client.close();
