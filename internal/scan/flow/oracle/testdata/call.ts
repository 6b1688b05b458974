// Makes one call of a built-in, and writes the program that repeats it.
import { attempt, type Use } from "./builtins.ts";
import type { Path } from "./search.ts";
import type { Value } from "./values.ts";

export interface Call {
  use: Use;
  args: Value[];
}

/** Where to look after a call. A number is an argument. */
export type Place = "result" | "exception" | "receiver" | "calls" | number;

export interface Outcome {
  marked: object;
  threw: boolean;
  places: Map<Place, unknown>;
}

const SPY = "const calls = [], spy = function (...args) { calls.push([this, ...args]); return 1; };";

export const usesSpy = ({ use, args }: Call) => [use.receiver, ...args].some((value) => value?.text.includes("spy"));

export let callCount = 0;

/** Calls with new values. What held the marked object from the start is not a place to look. */
export function run({ use, args }: Call): Outcome {
  callCount++;
  const marked = {}, calls: unknown[] = [];
  const spy = function (this: unknown, ...args: unknown[]) {
    calls.push([this, ...args]);
    return 1;
  };
  const receiver = use.receiver?.make(marked, spy), values = args.map((arg) => arg.make(marked, spy));
  const places = new Map<Place, unknown>();
  try {
    places.set("result", use.call(receiver, values));
  } catch (error) {
    places.set("exception", error);
  }
  // Reporting an unhandled rejection is slow.
  for (const value of [receiver, places.get("result")]) if (value instanceof Promise) attempt(() => value.catch(() => {}));
  places.set("calls", calls);
  const threw = places.has("exception");
  if (!threw && use.receiver?.marked === false) places.set("receiver", receiver);
  if (!threw) args.forEach((arg, i) => arg.marked || places.set(i, values[i]));
  return { marked, threw, places };
}

/** The program that makes the call, perhaps waits for callbacks, and follows path from place. */
export function write(call: Call, outcome: Outcome, place: Place, path: Path, wait: boolean): string {
  const { use: { receiver, text }, args } = call;
  const source = text(place === "receiver" ? "o" : receiver?.text ?? "", args.map((arg, i) => i === place ? "o" : arg.text));
  const statements = usesSpy(call) ? [SPY] : [];
  if (place === "result") {
    statements.push(`const o = ${source};`);
  } else if (place === "exception") {
    statements.push(`let o; try { ${source}; } catch (e) { o = e; }`);
  } else {
    if (place !== "calls") statements.push(`const o = ${(place === "receiver" ? receiver! : args[place]).text};`);
    statements.push(outcome.threw ? `try { ${source}; } catch {}` : `${source};`);
  }
  if (wait) statements.push("await new Promise((done) => setTimeout(done, 5));");
  const program = [...statements, `const got = ${path(place === "calls" ? "calls" : "o")};`].join(" ");
  // The spy is a plain function where its record is not read.
  return place === "calls" ? program : program.replace(SPY, "const spy = function () { return 1; };");
}
