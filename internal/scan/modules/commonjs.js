// Runs CommonJS as Deno does: in sloppy mode, which no part of an ES module can be in.
import { compileFunction } from "node:vm";
import process from "node:process";

/** Returns a require that knows the files which the scan read, and for a package any built-in. */
export function requireFrom(filename, known, isPackage) {
  const find = (name) => {
    if (Object.hasOwn(known, name)) return known[name];
    const builtin = isPackage && process.getBuiltinModule(name);
    if (builtin) return () => builtin;
    throw Object.assign(new Error(`Cannot find module '${name}' from ${filename}`), { code: "MODULE_NOT_FOUND" });
  };
  const resolve = (name) => find(name) && name;
  return Object.assign((name) => find(name)(), { resolve, cache: {}, extensions: {} });
}

export function run(module, name, code, require) {
  const filename = `/${name}`;
  const path = filename.slice(0, filename.lastIndexOf("/")) || "/";
  Object.assign(module, { id: filename, filename, path, require, parent: {}, paths: [], children: [] });
  compileFunction(code, ["exports", "require", "module", "__filename", "__dirname"], { filename: `commonjs:${name}` })
    .call(module.exports, module.exports, require, module, filename, path);
}
