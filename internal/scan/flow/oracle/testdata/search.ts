// Looks for the marked object inside a value.
import { isObject, member, shared } from "./builtins.ts";

/** Turns the source of a value into the source of something inside it. */
export type Path = (source: string) => string;

interface Step {
  path: Path;
  /** The box keeps a promise from being awaited early. */
  take(): [unknown] | Promise<[unknown]>;
}

export const tick = () => new Promise<void>((resolve) => setImmediate(resolve));

/** The members of a value, with those that it inherits from anything but Object and Function. */
function* members(value: object): Generator<[PropertyKey, string, PropertyDescriptor]> {
  for (let o = value; o && o !== Object.prototype && o !== Function.prototype; o = Object.getPrototypeOf(o)) {
    for (const key of Reflect.ownKeys(o)) {
      const access = member(key);
      if (access && key !== "constructor") yield [key, access, Object.getOwnPropertyDescriptor(o, key)!];
    }
  }
}

/** The methods that could give out something that the properties do not show. */
export function methods(value: unknown): [PropertyKey, string][] {
  if (!isObject(value) || Array.isArray(value) || ArrayBuffer.isView(value) || value instanceof Promise || shared.has(value)) return [];
  return [...members(value)].filter(([, , { value }]) => typeof value === "function").map(([key, access]) => [key, access]);
}

// A promise that is still pending after one turn of the event loop counts as empty.
async function settled(promise: Promise<unknown>, rejected: boolean): Promise<[unknown]> {
  let outcome: [unknown] | undefined;
  promise.then((value) => void (outcome = [rejected ? 0 : value]), (reason) => void (outcome = [rejected ? reason : 0]));
  for (let i = 0; i < 10 && !outcome; i++) await 0;
  if (!outcome) await tick();
  return outcome ?? [0];
}

function* steps(value: object): Generator<Step> {
  if (value instanceof Promise) {
    yield { path: (s) => `(await ${s})`, take: () => settled(value, false) };
    yield { path: (s) => `(await ${s}.catch((e) => e))`, take: () => settled(value, true) };
    return;
  }
  if (ArrayBuffer.isView(value)) return;
  const keys = Array.isArray(value) ? Object.keys(value).slice(0, 6) : readable(value);
  for (const key of keys) yield { path: (s) => s + member(key), take: () => [Reflect.get(value, key)] };
  const prototype = Object.getPrototypeOf(value);
  if (!shared.has(prototype)) yield { path: (s) => `Object.getPrototypeOf(${s})`, take: () => [prototype] };
  if (typeof value === "function") yield { path: (s) => `${s}()`, take: () => [value()] };
  if (value instanceof ReadableStream) yield { path: (s) => `${s}.getReader().read()`, take: () => [value.getReader().read()] };
  if (value instanceof Iterator || value instanceof Map || value instanceof Set) {
    yield { path: (s) => `[...${s}]`, take: () => [Iterator.from(value as Iterable<unknown>).take(6).toArray()] };
  }
}

const getters = new WeakMap<object, PropertyKey[]>();

/** The own keys of a value, and the keys of the getters and data that it inherits. */
function readable(value: object): PropertyKey[] {
  const prototype = Object.getPrototypeOf(value) ?? Object.prototype;
  if (!getters.has(prototype)) {
    const inherited = [...members(prototype)].filter(([, , { get, value }]) => get || (isObject(value) && typeof value !== "function"));
    getters.set(prototype, inherited.map(([key]) => key));
  }
  return [...Reflect.ownKeys(value).filter((key) => key !== "constructor" && member(key)), ...getters.get(prototype)!];
}

/** A path from value to marked through properties, promises, iterators, streams and calls. It may use the value up. */
export async function search(value: unknown, marked: object, depth = 4, seen = new Set<unknown>()): Promise<Path | undefined> {
  if (value === marked) return (s) => s;
  if (depth === 0 || !isObject(value) || shared.has(value) || seen.has(value)) return undefined;
  seen.add(value);
  try {
    for (const step of steps(value)) {
      let inner: unknown;
      try {
        const taken = step.take();
        [inner] = taken instanceof Promise ? await taken : taken;
      } catch {
        continue;
      }
      const rest = isObject(inner) && await search(inner, marked, depth - 1, seen);
      if (rest) return (s) => rest(step.path(s));
    }
  } catch {
    // A proxy may refuse to be looked at.
  }
  return undefined;
}
