// Runs CommonJS as Deno does: in sloppy mode, which no part of an ES module can be in.
import { compileFunction } from "node:vm";
import process from "node:process";

/** What a name resolves to, and the function that loads it. */
type Known = [resolved: string, load: () => unknown];
type Require = (name: string) => unknown;

function notFound(name: string, filename: string): never {
  throw Object.assign(new Error(`Cannot find module '${name}' from ${filename}`), { code: "MODULE_NOT_FOUND" });
}

/** Returns a require that knows the files which the scan read, and for a package any built-in. */
export function requireFrom(filename: string, known: Record<string, Known>, isPackage: boolean): Require {
  const find = (name: string): Known => {
    const found = Object.hasOwn(known, name) ? known[name] : Object.values(known).find(([resolved]) => resolved === name);
    if (found) return found;
    const builtin = isPackage && process.getBuiltinModule(name);
    return builtin ? [name, () => builtin] : notFound(name, filename);
  };
  return Object.assign((name: string) => find(name)[1](), { resolve: (name: string) => find(name)[0], cache: {}, extensions: {} });
}

/** Runs a file's code. With imports, its calls of import() have been renamed to $mport. */
export function run(
  module: { exports: unknown; loaded?: boolean },
  name: string,
  code: string,
  require: Require,
  imports?: Record<string, () => Promise<unknown>>,
): void {
  const filename = `/${name}`;
  const path = filename.slice(0, filename.lastIndexOf("/")) || "/";
  Object.assign(module, { id: filename, filename, path, require, loaded: false, parent: {}, paths: [], children: [] });
  const variables: Record<string, unknown> = { exports: module.exports, require, module, __filename: filename, __dirname: path };
  if (imports) {
    variables.$mport = (wanted: string) =>
      Object.hasOwn(imports, wanted) ? imports[wanted]() : Promise.resolve().then(() => notFound(wanted, name));
  }
  compileFunction(code, Object.keys(variables), { filename: `commonjs:${name}` }).apply(module.exports, Object.values(variables));
  module.loaded = true;
}
