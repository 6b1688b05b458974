// Calls built-ins with the marked object in each position, and reports a program for each place where it came out.
// Usage: explore.ts SEED LIMIT
import { type Builtin, findBuiltins, type Use } from "./builtins.ts";
import { type Call, callCount, type Place, run, usesSpy, write } from "./call.ts";
import { main } from "./harness.ts";
import { methods, type Path, search, tick } from "./search.ts";
import { fillers, shapes, type Value } from "./values.ts";

const [spy, text, zero] = fillers;

/** Every list of n fillers. Long lists use only the first few. */
function fillerLists(n: number, choice = fillers.slice(0, n > 1 ? 7 - n : undefined)): Value[][] {
  return n === 0 ? [[]] : fillerLists(n - 1, choice).flatMap((list) => choice.map((filler) => [...list, filler]));
}

/** Groups of calls that differ only in their fillers. */
function* groups({ name, arity }: Builtin, use: Use): Generator<Call[]> {
  // A timer would run anything but a function as text.
  const allowed = (args: Value[]) => name !== "setTimeout" || args[0] === spy;
  const group = (lists: Value[][]) => lists.filter(allowed).map((args) => ({ use, args }));
  for (let n = name.startsWith("set ") ? 1 : 0; n <= arity; n++) {
    if (use.receiver?.marked) {
      if (n < 4) yield group(fillerLists(n));
      continue;
    }
    for (let position = 0; position < n; position++) {
      // Fillers after the marked argument matter less, and there are many of them.
      if (n > 2 && position < n - 2) continue;
      for (const shape of n > 3 ? shapes.slice(0, 1) : shapes) {
        yield group(fillerLists(n - 1).map((list) => list.toSpliced(position, 0, shape)));
      }
    }
  }
}

/** Searches one place, then what each of its methods gives after a new call. */
async function searchPlace(call: Call, place: Place): Promise<Path | undefined> {
  for (const [key, access] of methods(run(call).places.get(place))) {
    for (const args of [[], [text], [zero]]) {
      const { marked, places } = run(call);
      let value: unknown;
      try {
        const object = places.get(place) as Record<PropertyKey, (...args: unknown[]) => unknown>;
        value = object[key](...args.map((arg) => arg.make(marked, undefined)));
      } catch {
        continue;
      }
      const path = await search(value, marked, 3);
      if (path) return (s) => path(`${s}${access}(${args.map((arg) => arg.text)})`);
      // A method that takes nothing has been tried.
      if (Reflect.get(places.get(place) as object, key)?.length === 0) break;
    }
  }
  return undefined;
}

/** Whether a use fails before its arguments are looked at. */
function isRefused(use: Use): boolean {
  const error = run({ use, args: [] }).places.get("exception");
  return error instanceof TypeError && /Illegal (constructor|invocation)|incompatible receiver|'new'/.test(error.message);
}

async function explore(builtin: Builtin): Promise<string[]> {
  // One program for each receiver, marked argument and place: the first, which is the shortest.
  const programs = new Map<string, string>();
  for (const [useIndex, use] of builtin.uses.entries()) {
    if (isRefused(use)) continue;
    for (const group of groups(builtin, use)) {
      let accepted = 0;
      for (const call of group) {
        const outcome = run(call);
        const position = call.args.findIndex((arg) => arg.marked), shape = call.args[position];
        const result = outcome.places.get("result"), calls = outcome.places.get("calls") as unknown[];
        const wait = !outcome.threw && usesSpy(call) && calls.length === 0;
        if (wait) await (builtin.name === "setTimeout" ? new Promise((done) => setTimeout(done, 2)) : tick());
        const wasLate = wait && calls.length > 0;
        if (!outcome.threw) accepted++;
        for (const [place, value] of outcome.places) {
          const key = [useIndex, position, shape?.text, place].join();
          if (programs.has(key) || (place === "receiver" && value === result)) continue;
          let path = await search(value, outcome.marked);
          const holds = place === "result" || place === "receiver";
          if (!path && holds && accepted === 1 && (!shape || shapes.indexOf(shape) < 3)) path = await searchPlace(call, place);
          if (path) programs.set(key, write(call, outcome, place, path, wasLate));
        }
        if (accepted === (shape ? 3 : 12)) break;
      }
    }
  }
  return [...programs.values()];
}

/** Orders names by seed, so that a sample does not change much when Deno gains a built-in. */
function rank(seed: string, name: string): number {
  let hash = 2166136261;
  for (const c of `${seed} ${name} ${seed}`) hash = Math.imul(hash ^ c.charCodeAt(0), 16777619);
  return hash >>> 0;
}

await main(async () => {
  // Most calls throw, and stacks are most of what that costs.
  Error.stackTraceLimit = 0;
  const [seed, limit] = Deno.args;
  const builtins = await findBuiltins();
  const sample = builtins.toSorted((a, b) => rank(seed, a.name) - rank(seed, b.name)).slice(0, Number(limit));
  const programs = new Set<string>();
  for (const builtin of sample) {
    for (const program of await explore(builtin)) programs.add(program);
  }
  return { builtins: builtins.length, explored: sample.length, calls: callCount, programs: [...programs] };
});
