import type { Context, Executor, Manifest, ToolDefinition } from "./triggerfish.d.ts";

export const manifest = {
  name: "PLUGIN_NAME",
  version: "1.0.0",
  description: "Greets people by name.",
  // The most sensitive data it handles: PUBLIC, INTERNAL, CONFIDENTIAL or RESTRICTED.
  classification: "PUBLIC",
  trust: "sandboxed",
  // fetch can reach only these, such as "https://api.example.com", or "https://{site}.example.com" with a setting named site.
  declaredEndpoints: [],
  // The user gives these in triggerfish.yaml. A key also gets `required: true, secret: true`.
  settings: {
    greeting: { type: "string", description: "The word to greet with.", default: "Hello" },
  },
} as const satisfies Manifest;

export const toolDefinitions = [{
  name: "greet",
  description: "Returns a greeting.",
  parameters: {
    name: { type: "string", description: "Whom to greet.", default: "world" },
  },
  annotations: { readOnlyHint: true },
}] as const satisfies ToolDefinition[];

export function createExecutor(context: Context<typeof manifest>): Executor<typeof toolDefinitions> {
  // The agent's own loader applies no defaults.
  const greeting = context.config.greeting ?? manifest.settings.greeting.default;
  return (toolName, input) => {
    if (toolName !== "greet") return null;
    return `${greeting}, ${input.name}!`;
  };
}
