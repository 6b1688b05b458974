// Finds the built-ins by reflection.
import { borrowers, compile, fillers, instances, type Value } from "./values.ts";

/** One function, constructor, method, getter or setter. */
export interface Builtin {
  name: string;
  arity: number;
  uses: Use[];
}

/** One way to call a built-in. */
export interface Use {
  receiver?: Value;
  call(receiver: unknown, args: unknown[]): unknown;
  text(receiver: string, args: string[]): string;
}

// These run text, reach outside the process, keep data, block, exit or never end.
const LEFT_OUT = new Set(
  `
  Deno process eval Function globalThis global self window fetch WebSocket WebSocketStream WebTransport EventSource Worker
  BroadcastChannel caches Cache CacheStorage localStorage sessionStorage Storage location Location alert confirm prompt close
  setInterval Atomics.wait Navigator.prototype.gpu GPU OffscreenCanvas WebAssembly.compileStreaming WebAssembly.instantiateStreaming
`.trim().split(/\s+/),
);

/** Objects that outlive a call. The search neither enters nor calls them. */
export const shared = new Set<unknown>([globalThis, Deno, Reflect.get(globalThis, "process"), eval, Function]);

export const isObject = (value: unknown): value is object => Object(value) === value;

/** The source that reads a member, unless its key is a private symbol. */
export function member(key: PropertyKey): string | undefined {
  if (typeof key !== "symbol") return /^[a-z_]\w*$/i.test(`${key}`) ? `.${key}` : `[${JSON.stringify(key)}]`;
  const name = key.description?.replace("Symbol.", "") ?? "";
  return Reflect.get(Symbol, name) === key ? `[Symbol.${name}]` : undefined;
}

type Callable = (...args: unknown[]) => unknown;

const builtins: Builtin[] = [];
const classes = new Map<string, Callable>();
const arity = (f: Callable) => Math.min(4, Math.max(3, f.length + 1));

function isConstructor(f: Callable): boolean {
  return attempt(() => Reflect.construct(Object, [], f)) !== undefined;
}

export function attempt<T>(f: () => T): T | undefined {
  try {
    return f();
  } catch {
    return undefined;
  }
}

function addStatic(name: string, holder: object | undefined, value: unknown) {
  if (LEFT_OUT.has(name) || !isObject(value) || (shared.has(value) && typeof value !== "function")) return;
  const known = shared.has(value);
  shared.add(value);
  if (typeof value === "function") {
    const f = value as Callable;
    const uses: Use[] = [{ call: (_, args) => Reflect.apply(f, holder, args), text: (_, args) => `${name}(${args.join(", ")})` }];
    if (isConstructor(f)) {
      uses.push({ call: (_, args) => Reflect.construct(f, args), text: (_, args) => `new ${name}(${args.join(", ")})` });
      if (isObject(f.prototype)) classes.set(name, f);
    }
    builtins.push({ name, arity: arity(f), uses });
  }
  if (known) return;
  // A class inherits static methods, as Uint8Array does `from`.
  const parent = Object.getPrototypeOf(value);
  const inherited = typeof parent === "function" && parent !== Function.prototype ? Reflect.ownKeys(parent) : [];
  for (const key of new Set([...Reflect.ownKeys(value), ...inherited])) {
    if (key === "prototype" || key === Symbol.species || !member(key)) continue;
    addStatic(name + member(key), value, attempt(() => Reflect.get(value, key)));
  }
}

function addMembers(name: string, prototype: object, receivers: Value[]) {
  shared.add(prototype);
  for (const key of Reflect.ownKeys(prototype)) {
    const access = member(key);
    if (key === "constructor" || !access || LEFT_OUT.has(name + access)) continue;
    const { value, get, set } = Object.getOwnPropertyDescriptor(prototype, key)!;
    const add = (kind: string, f: Callable, arity: number, text: Use["text"], more: Use[] = []) => {
      const uses = receivers.map((receiver): Use => ({ receiver, call: (self, args) => Reflect.apply(f, self, args), text }));
      builtins.push({ name: kind + name + access, arity, uses: [...uses, ...more] });
    };
    if (get) add("get ", get, 0, (self) => `(${self})${access}`);
    if (set) add("set ", set, 1, (self, [arg]) => `((${self})${access} = ${arg})`);
    if (typeof value !== "function") continue;
    const borrowed = borrowers.map((receiver): Use => ({
      receiver,
      call: (self, args) => Reflect.apply(value, self, args),
      text: (self, args) => `${name}${access}.call(${[self, ...args].join(", ")})`,
    }));
    add("", value, arity(value), (self, args) => `(${self})${access}(${args.join(", ")})`, borrowed);
  }
}

/** An instance of each class that can be made from fillers alone. */
function plainInstances(): Promise<Value[]> {
  const lists = [[], ...fillers.map((a) => [a]), ...fillers.flatMap((a) => fillers.map((b) => [a, b]))];
  return compile([...classes].flatMap(([name, f]) => {
    const args = lists.find((list) => attempt(() => Reflect.construct(f, list.map((arg) => arg.make({}, () => {})))));
    return args ? [`new ${name}(${args.map((arg) => arg.text).join(", ")})`] : [];
  }));
}

export async function findBuiltins(): Promise<Builtin[]> {
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (!LEFT_OUT.has(name)) addStatic(name, undefined, Reflect.get(globalThis, name));
  }
  const prototypes = new Map<object, { name: string; receivers: Value[] }>();
  for (const [name, f] of classes) prototypes.set(f.prototype, { name: `${name}.prototype`, receivers: [] });
  // Instances also lead to the prototypes that have no global name, such as a generator's.
  for (const instance of [...instances, ...await plainInstances()]) {
    let name = instance.text.replace(/\bX\b/g, "{}").replace(/\bspy\b/g, "(() => {})");
    for (let p = Object.getPrototypeOf(instance.make({}, () => {})); p; p = Object.getPrototypeOf(p)) {
      name = `Object.getPrototypeOf(${name})`;
      if (!prototypes.has(p)) prototypes.set(p, { name, receivers: [] });
      const { receivers } = prototypes.get(p)!;
      if (receivers.length < 6) receivers.push(instance);
    }
  }
  for (const [prototype, { name, receivers }] of prototypes) addMembers(name, prototype, receivers);
  return builtins;
}
