// Prints members.txt: for each built-in, the members that hold code which a plugin could replace.
import { builtinModules } from "node:module";

// Those that programs are meant to set, and those that differ between machines or runs.
const settings = /^(on[a-z]+|prepareStackTrace|argv|execArgv|globalAgent|name|location|arguments|caller|GPU.*|gpu|_.*[^_])$/;
const data = /^process\.(env|allowed)|\.(config|versions|constants|errors|default|cache)$/;
const language = [Object.prototype, Function.prototype, EventTarget.prototype];
const lines = new Map<string, string[]>();

function keysOf(object: object): [string, PropertyDescriptor][] {
  const members: [string, PropertyDescriptor][] = [];
  for (let owner = object; owner && (owner === object || !language.includes(owner)); owner = Object.getPrototypeOf(owner)) {
    for (const key of Reflect.ownKeys(owner)) {
      const name = typeof key === "string" ? key : key.description?.startsWith("Symbol.") ? key.description.replace("Symbol.", "@") : "";
      if (/^@?[\w$]+$/.test(name) && !settings.test(name)) members.push([name, Object.getOwnPropertyDescriptor(owner, key)!]);
    }
  }
  return members;
}

function read(object: object, name: string): unknown {
  try {
    return Reflect.get(object, name);
  } catch {
    return Object; // an accessor that needs an instance or a permission
  }
}

function list(owner: string, object: object, depth: number) {
  const names = [];
  for (const [name, descriptor] of keysOf(object)) {
    const isAccessor = owner.endsWith(".prototype") && !("value" in descriptor);
    const value = isAccessor ? Object : "value" in descriptor ? descriptor.value : read(object, name);
    if (Object(value) !== value) continue;
    if (name !== "prototype") names.push(name);
    const leadsOn = name === "prototype" || depth > 0 && !owner.endsWith(".prototype") && (typeof value === "object" || /^[A-Z]/.test(name));
    if (leadsOn && value !== globalThis && (name === "prototype" || !Array.isArray(value)) && (value !== Object || name === "Object") && !data.test(`${owner}.${name}`)) {
      list(owner === "globalThis" ? name : `${owner}.${name}`, value as object, depth - 1);
    }
  }
  if (names.length > 0) lines.set(owner, [...new Set(names)].sort());
}

list("globalThis", globalThis, 2);
for (const specifier of builtinModules) {
  const name = "node:" + specifier.replace(/^node:/, "");
  if (!/^node:(_|process$|console$)/.test(name)) list(name, (await import(name)).default ?? {}, 1);
}
for (const owner of [...lines.keys()].sort()) console.log(owner, lines.get(owner)!.join(" "));
