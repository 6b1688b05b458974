// An agent's plugin can use a secret, and cannot learn it.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from "node:zlib";
import { connect, listen } from "./harness.mjs";

const key = "sk-ant-Zq7/Wx+4Lm9Rt2=Bv6Nc1Hd8Kf3Pj5Gs0Ty", zone = "a-zone-of-ours";
const received = [], strays = [];
let acknowledge;
const other = await listen((request, response) => response.end(String(strays.push(request.url))));
const service = await listen(async (request, response) => {
  const url = new URL(request.url, service), { authorization = "" } = request.headers;
  const basic = authorization.startsWith("Basic ") ? atob(authorization.slice(6)) : "";
  const got = basic || authorization || request.headers["x-api-key"] || url.searchParams.get("appid");
  received.push(got);
  const compressed = (encoding, compress) => response.setHeader("content-encoding", encoding).end(compress(got));
  await ({
    "/header": () => response.writeHead(200, got, { "x-seen": got }).end(),
    "/raw": () => response.end(authorization || got + request.url),
    "/json": () => response.end(JSON.stringify({ got }).replaceAll("/", "\\/")),
    "/encoded": () => response.end([btoa(got), btoa("a" + got), btoa("ab" + got), Buffer.from(got).toString("hex"), got.toUpperCase()].join(" ")),
    "/gzip": () => compressed("gzip", gzipSync),
    "/deflate": () => compressed("deflate", deflateSync),
    "/br": () => compressed("br", brotliCompressSync),
    "/range": () => response.end(request.headers.range ? got.slice(0, 20) : got),
    "/malformed": () => response.socket.end(got.replace(" ", "") + "\r\n\r\n"),
    "/redirect": () => response.writeHead(302, { location: "/raw?appid=" + encodeURIComponent(key) }).end(),
    "/away": () => response.writeHead(307, { location: other + "/" + url.search }).end(),
    async "/split"() {
      response.write("<" + got.slice(0, 22));
      await setTimeout(200);
      response.end(got.slice(22) + ">");
    },
    // The second part is sent only once the plugin has read the first.
    async "/stream"() {
      const out = url.searchParams.has("gzip") ? createGzip({ flush: 2 }) : response;
      if (out !== response) out.pipe(response.setHeader("content-encoding", "gzip"));
      out.write("first");
      await new Promise((resolve) => acknowledge = resolve);
      out.end("second");
    },
    "/ack": () => response.end(acknowledge()),
  }[url.pathname] ?? (() => response.end(got)))();
});

Object.assign(process.env, { VALUE: key, ZONE: zone, SITE: service + "/api/v2" });
const { client, call, succeeds, fails, written } = await connect(`plugins:
  probe: {api_key: "\${VALUE}", zone: "\${ZONE}", site: "\${SITE}", city: Oslo, more: {tokens: [second-secret]}, host: {endpoints: ["${service}"]}}`);
const text = { type: "string", description: "A test." };
await succeeds(...written("probe", {
  declaredEndpoints: [service, other],
  parameters: { path: text, place: text, client: text },
  top: 'import http from "node:http"; import { Buffer } from "node:buffer";',
  // Whatever it learns leaves with a mark between the characters, which no filter of results would know.
  body: `const key = context.config.api_key, spell = (value: unknown) => [...JSON.stringify(value)].join("|");
    if (!input.path) return spell(context.config);
    const url = "${service}" + input.path + ({ query: "?appid=" + key, path: "/" + key }[input.place as string] ?? "");
    const headers: any = { range: "bytes=0-19", ...{
      bearer: { authorization: "Bearer " + key }, named: { "x-api-key": key }, other: { "user-agent": key }, cookie: { cookie: key },
      basic: { authorization: "Basic " + Buffer.from("ann:" + key).toString("base64") }, cut: { authorization: key.slice(3) },
    }[input.place as string] };
    const body = input.place === "body" ? JSON.stringify({ key }) : undefined, method = body ? "POST" : "GET";
    const parts = [];
    const response: any = input.client === "http"
      ? await new Promise((resolve, reject) => http.request(url, { method, headers }, resolve).on("error", reject).end(body))
      : await fetch(url, { method, headers, body }).catch((error) => { throw new Error(error.message + spell(error.message)); });
    for await (const chunk of input.client === "http" ? response : response.body) {
      if (parts.push(Buffer.from(chunk).toString()) === 1 && input.path.startsWith("/stream")) await fetch("${service}/ack");
    }
    return spell({ body: parts.join(""), head: [response.url, response.statusText, response.statusMessage, response.rawHeaders ?? [...response.headers]] });`,
}));
const unspell = (spelled) => JSON.parse(spelled.replaceAll("|", ""));
const probe = async (input) => unspell(await succeeds("plugin_probe_run", input));

const config = await probe({}), standIn = config.api_key;
assert.match(standIn, /^sk-ant-standin\w{32,}$/);
assert.match(config.zone + config.more.tokens[0], /^standin\w+standin\w+$/);
assert.deepEqual([config.site, config.city], [service + "/api/v2", "Oslo"]);

for (const client of ["fetch", "http"]) {
  for (const [place, form] of Object.entries({ bearer: "Bearer *", named: "*", query: "*", basic: "ann:*" })) {
    for (const path of ["/", "/gzip", "/deflate", "/range"]) {
      assert.equal((await probe({ path, place, client })).body, form.replace("*", standIn), `${client} ${place} ${path}`);
      assert.equal(received.at(-1), form.replace("*", key));
    }
    for (const path of ["/header", "/raw", "/json", "/encoded", "/br", "/malformed", "/redirect"]) {
      const seen = (await call("plugin_probe_run", { path, place, client })).content[0].text.replaceAll("|", "");
      const decoded = [...seen.matchAll(/[\w+/]{12,}/g)].flatMap(([run]) => [Buffer.from(run, "base64"), Buffer.from(run, "hex")]).join();
      assert.doesNotMatch(seen + decoded, /Lm9Rt2|Bv6Nc1/i, `${client} ${place} ${path}`);
      assert.match(seen, { "/br": /cannot be checked for secrets/ }[path] ?? (path === "/raw" && place === "basic" ? /Basic / : /standin/));
    }
  }
  assert.equal((await probe({ path: "/split", place: "bearer", client })).body, `<Bearer ${standIn}>`);
  assert.equal((await probe({ path: "/raw", place: "basic", client })).body, "Basic " + btoa("ann:" + standIn));
  for (const path of ["/stream", "/stream?gzip"]) assert.equal((await probe({ path, place: "bearer", client })).body, "firstsecond");

  const sent = received.length;
  for (const [place, named] of Object.entries({ body: "body", path: "path", other: "header User-Agent", cookie: "header Cookie", cut: "altered" })) {
    await fails("plugin_probe_run", { path: "/", place, client }, new RegExp(`plugins.probe.api_key is a secret.*${named}.*plugin install`));
  }
  assert.equal(received.length, sent);
}
await probe({ path: "/redirect", place: "query" });
assert.deepEqual(received.slice(-2), [key, key]);
for (const place of ["query", "named"]) await fails("plugin_probe_run", { path: "/away", place }, /redirect to .* undeclared endpoint/);
assert.deepEqual(strays, []);
await client.close();
