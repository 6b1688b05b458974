// Run these with `deno test`. They are never published.

import { createExecutor, manifest } from "./mod.ts";
import { assertEquals } from "./tests/assert.ts";
import { standInContext, standInFetch } from "./tests/stand_ins.ts";

Deno.test("greet greets by name", async () => {
  const execute = createExecutor(standInContext(manifest));
  assertEquals(await execute("greet", { name: "Ada" }), "Hello, Ada!");
});

Deno.test("greet uses the user's greeting", async () => {
  const execute = createExecutor(standInContext(manifest, { greeting: "Ahoy" }));
  assertEquals(await execute("greet", { name: "Grace" }), "Ahoy, Grace!");
});

Deno.test("greet keeps the name to itself", async () => {
  // Once a tool calls an API, answer it here: { "GET https://api.example.com/user": Response.json({ name: "Ada" }) }
  using network = standInFetch({});
  const context = standInContext(manifest);
  await createExecutor(context)("greet", { name: "Ada" });
  assertEquals(network.requests, []);
  assertEquals(context.logs, []);
});
