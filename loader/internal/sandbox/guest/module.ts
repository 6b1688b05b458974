const parse = URL.parse.bind(URL);
/** Matches esbuild's output for a dynamic import, and for a static one of anything but a built-in. */
const mayImportUrl = /\bimport(\.\w+)?\(|\b(from|import) "(?!node:)/;

/** Runs a bundle. A dynamic import is subject to the permissions, where the entry module's imports are not. */
export function importBundle<T>(code: string, sandboxed: boolean): Promise<T> {
  const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  // The hook needs node:module, which takes about as long to load as Deno takes to start.
  if (sandboxed && mayImportUrl.test(code)) {
    process.getBuiltinModule("module").registerHooks({
      resolve(specifier, context, next) {
        if (specifier !== url) refuseUnscanned(specifier);
        // `next` knows nothing of the import map, which has the facades of program.go.
        const isMapped = /^(node|unpatched):/.test(specifier) && context.conditions.includes("import");
        return isMapped ? { url: import.meta.resolve(specifier), shortCircuit: true } : next(specifier, context);
      },
    });
  }
  return import(url);
}

/** Deno's permissions do not cover these URLs, and the code in them was never scanned. */
export function refuseUnscanned(specifier: unknown): void {
  const scheme = parse(String(specifier))?.protocol;
  if (scheme === "data:" || scheme === "blob:") {
    throw new TypeError(`refused: sandboxed code cannot run a ${scheme} URL, since the scan has not read it`);
  }
}
