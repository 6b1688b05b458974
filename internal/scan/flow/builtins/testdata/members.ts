// Prints, as JSON, the members of Node's modules or of the language's own objects.
import { builtinModules } from "node:module";

const members: Record<string, string[]> = {};
if (Deno.args[0] === "node") {
  for (const specifier of builtinModules) {
    const name = specifier.replace(/^node:/, "");
    const namespace = await import(`node:${name}`);
    const all = { ...namespace, ...Object.getOwnPropertyDescriptors(namespace.default ?? {}) };
    // Only what can be called or holds more can do harm.
    members[name] = Object.keys(all).filter((key) => {
      const value = namespace[key] ?? namespace.default?.[key];
      return key !== "default" && key !== "prototype" && Object(value) === value;
    }).sort();
  }
} else {
  const spelled = (key: string | symbol) => typeof key === "string" ? key : key.description!.replace("Symbol.", "@");
  // The analysis has other means for these, and the rest are no part of the language.
  const apart = /^(__proto__|arguments|caller|@toStringTag|@unscopables|nodeBootstrap)$/;
  members.globalThis = Object.getOwnPropertyNames(globalThis).filter((name) => !apart.test(name) && !name.startsWith("GPU"));
  for (const type of [Object, Function, Array, String, Number, Boolean, Symbol, BigInt, Promise, Iterator, RegExp, Map, WeakMap, Set, WeakSet, WeakRef, Error]) {
    members[`${type.name}.prototype`] = Reflect.ownKeys(type.prototype).map(spelled).filter((name) => !apart.test(name));
  }
}
console.log(JSON.stringify(members));
