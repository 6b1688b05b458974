// Real SDKs work with a stand-in. Their packages are pinned in sdks/, and fetched by name.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { connect, listen } from "./harness.mjs";

const received = [];
const service = await listen((request, response) => {
  received.push(request.headers.authorization ?? new URL(request.url, service).searchParams.get("api_key"));
  response.setHeader("content-type", "application/json").end(JSON.stringify({ id: "answered", data: [], items: [{ name: "answered" }] }));
});
const keys = { openai: "sk-Bv6Nc1Hd8Kf3", stripe: "sk_test_Pj5Gs0TyLm9", mail: "Rt2Zq7Wx4Lm9", movies: "Hd8+Kf3/Pj5=" };
const { client, call, succeeds, written } = await connect(`plugins:
  sdks: {keys: ${JSON.stringify(keys)}, host: {endpoints: ["${service}"]}}`);
cpSync(new URL("sdks", import.meta.url), "work/sdks", { recursive: true });
const installed = await call(...written("sdks", {
  declaredEndpoints: [service, "127.0.0.1"],
  top: 'import OpenAI from "openai"; import Stripe from "stripe"; import Mailgun from "mailgun.js"; import { MovieDb } from "moviedb-promise";',
  body: `const { keys } = context.config;
    return [
      (await new OpenAI({ apiKey: keys.openai, baseURL: "${service}" }).models.retrieve("a")).id,
      (await new Stripe(keys.stripe, { protocol: "http", host: "127.0.0.1", port: ${new URL(service).port} }).customers.retrieve("a")).id,
      (await new Mailgun(FormData).client({ username: "api", key: keys.mail, url: "${service}" }).domains.list())[0].name,
      (await new MovieDb(keys.movies, "${service}/").movieInfo(1)).id,
    ].join();`,
}), { timeout: 600_000 });
assert.ok(!installed.isError, installed.content[0].text);
assert.equal(await succeeds("plugin_sdks_run"), "answered,answered,answered,answered");
assert.deepEqual(received, ["Bearer " + keys.openai, "Bearer " + keys.stripe, "Basic " + btoa("api:" + keys.mail), keys.movies]);
await client.close();
