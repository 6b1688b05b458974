// Whatever an author wrote, what is served is what clients accept, and what is served is enforced.
import assert from "node:assert/strict";
import { connect, require, writePlugin } from "./harness.mjs";

const described = (parameters) => Object.fromEntries(Object.entries(parameters).map(([name, schema]) => [name, { description: "A value.", ...schema }]));
writePlugin("data/plugins/odd", {
  prompt: "Use the odd tools. ".repeat(150),
  body: "return JSON.stringify(input);",
  tools: [{ name: "none", description: "Takes nothing." }, { name: "run", description: "Echoes.", parameters: described({
    bag: { type: "object" },
    list: { type: "array" },
    grid: { type: "array", items: { type: "array", items: { type: "object" } } },
    short: { type: "array", items: { type: "str", minLength: "one", pattern: "(", required: true, enum: [] } },
    rows: { type: "array", items: { type: "object", properties: { id: { type: "int", required: true }, tags: { type: "array" }, bad: 7 } } },
    pair: { type: "array", items: { anyOf: [{ type: "array", items: [{ type: "string" }] }, { $ref: "https://schemas.example/a" }] } },
    "page size[max]": { type: "integer" },
    order: { type: "string", enum: ["", "asc"] },
  }) }],
});
writePlugin("data/plugins/shop", {
  prompt: "Use the shop.",
  body: "return JSON.stringify(input);",
  tools: [{ name: "run", description: "Orders.", annotations: { title: "Order", destructiveHint: false, idempotentHint: true }, parameters: described({
    count: { type: "integer", minimum: 1, maximum: 50, default: 2 },
    id: { type: "number" },
    rush: { type: "boolean" },
    code: { type: "string", pattern: "^(?!XX)[A-Z]{2}$" },
    slow: { type: "string", pattern: "^(a+)+$" },
    to: { type: "object", additionalProperties: false, properties: { city: { type: "string", required: true }, floor: { type: "integer", default: 0 } } },
  }) }],
});
writePlugin("data/plugins/made", {
  body: "return JSON.stringify(input);",
  // As zod, Pydantic and OpenAPI write them.
  parameters: described({
    either: { anyOf: [{ type: "integer" }, { type: "null" }], default: null },
    pair: { type: "array", prefixItems: [{ type: "string" }, { type: "number" }], items: false },
    maybe: { type: ["string", "null"], required: true },
    unit: { type: "string", enum: ["c", "f"], nullable: true, default: null },
    mode: { allOf: [{ $ref: "#/$defs/Mode" }], nullable: true, $defs: { Mode: { enum: ["fast"] } } },
    place: {
      $ref: "#/$defs/Place", required: ["zip"], properties: { zip: { type: "string" }, city: { maxLength: 4 } },
      $defs: { Place: { type: "object", required: ["city"], properties: { city: { type: "string" }, floor: { type: "integer", default: 0 } } } },
    },
  }),
});
const { client, succeeds, fails } = await connect("plugins: {odd: {enabled: true}, shop: {enabled: true}, made: {enabled: true}}");

assert.equal(await succeeds("plugin_made_run", { maybe: null, mode: null }), '{"maybe":null,"mode":null,"either":null,"unit":null}');
assert.equal(await succeeds("plugin_made_run", { maybe: "a", either: "2", unit: null, place: { city: "Oslo", zip: "1" } }),
  '{"maybe":"a","either":2,"unit":null,"place":{"city":"Oslo","zip":"1","floor":0}}');
await fails("plugin_made_run", { maybe: 1, unit: "k", mode: "slow" }, /maybe must be of type string or null; mode fits none.*; unit must be one of/);
await fails("plugin_made_run", { maybe: "a", pair: ["a", 1, 2] }, /pair\[2\] is not allowed/);
await fails("plugin_made_run", { maybe: "a", place: { city: 5 } }, /place.city must be of type string; place.zip is required/);
await fails("plugin_made_run", { maybe: "a", place: { city: "Bergen", zip: "1" } }, /place.city must have a length of at most 4/);

function checkNested(schema) {
  if (typeof schema !== "object") return;
  const types = [schema.type].flat();
  assert.ok(!types.includes("object") || schema.properties, `no properties in ${JSON.stringify(schema)}`);
  assert.ok(!types.includes("array") || schema.items, `no items in ${JSON.stringify(schema)}`);
  assert.ok(!schema.enum?.includes(""));
  for (const name of Object.keys(schema.properties ?? {})) assert.match(name, /^[A-Za-z0-9_.-]{1,64}$/);
  [Object.values(schema.properties ?? {}), schema.items ?? [], schema.prefixItems ?? [], schema.anyOf ?? []].flat().forEach(checkNested);
}
const Ajv = require(require.resolve("ajv/dist/2020.js", { paths: [require.resolve("@modelcontextprotocol/sdk/types.js")] }));
const { tools } = await client.listTools();
assert.equal(tools.length, 9);
for (const { name, inputSchema, annotations } of tools) {
  assert.match(name, /^[\w-]{1,64}$/);
  new Ajv({ strict: false }).compile(inputSchema);
  checkNested(inputSchema);
  if (!/odd|shop|made/.test(name)) assert.equal(annotations.readOnlyHint === true, /scan|list/.test(name));
}
const shop = tools.find((tool) => tool.name === "plugin_shop_run");
assert.deepEqual([shop.annotations.title, shop.annotations.destructiveHint, shop.annotations.idempotentHint], ["Order", false, true]);
assert.deepEqual(shop.inputSchema.properties.count, { description: "A value.", type: "integer", minimum: 1, maximum: 50, default: 2 });

assert.ok(client.getInstructions().length <= 2000);
assert.match(client.getInstructions(), /^Use the shop\.\n\n.*plugin_list/);
assert.deepEqual((await succeeds("plugin_list")).plugins.map((plugin) => plugin.systemPrompt?.length), [undefined, 2850, undefined]);

const echo = async (name, input) => JSON.parse(await succeeds(`plugin_${name}_run`, input));
assert.deepEqual(await echo("shop", { count: "42", rush: "true", id: null, code: "NO" }), { count: 42, rush: true, code: "NO" });
assert.deepEqual(await echo("shop", { count: null, to: { city: "Oslo" } }), { count: 2, to: { city: "Oslo", floor: 0 } });
assert.deepEqual(await echo("odd", { page_size_max: 5, order: "", list: [1, "a"] }), { "page size[max]": 5, order: "", list: [1, "a"] });
for (const [input, pattern] of [
  [{ count: 51 }, /count .*50/], [{ count: "many" }, /count must be of type integer/], [{ code: "XX" }, /code .*pattern/], [{ to: {} }, /to\.city is required/],
  [{ to: { city: "Oslo", zip: 1 } }, /zip/], [{ id: "9007199254740993" }, /id is too large/], [{ slow: "a".repeat(60) + "!" }, /too long to check/],
]) await fails("plugin_shop_run", input, pattern);
await succeeds("plugin_install", { name: "shop", path: null });

writePlugin("work/names", { tools: [{ name: "a.b", description: "D." }, { name: "n".repeat(60), description: "D." }] });
const noteIDs = async (path) => (await succeeds("plugin_scan", { path })).notes.map((note) => note.id);
assert.equal((await noteIDs("work/names")).filter((id) => id === "client-refuses").length, 2);
assert.ok((await noteIDs("data/plugins/odd")).includes("schema-ignored"));
assert.deepEqual(await noteIDs("data/plugins/shop"), []);
await client.close();
