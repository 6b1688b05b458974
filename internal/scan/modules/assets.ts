// Lets packages read the files that went into the bundle with them. Any other path is left to the runtime, and to its permissions.
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { normalize } from "node:path";
import { fileURLToPath } from "node:url";

type Bytes = Uint8Array<ArrayBuffer>;
type Read = (path: unknown, ...rest: never[]) => unknown;

/** The assets are by their paths in the plugin, which a package's own path for one ends with. */
export function serve(assets: Record<string, () => Bytes>): void {
  function find(wanted: unknown): (() => Bytes) | undefined {
    const text = String(wanted instanceof Request ? wanted.url : wanted);
    if (!text.endsWith(".wasm") || /^(?!file:)\w+:/.test(text)) return undefined;
    const path = text.startsWith("file:") ? fileURLToPath(text) : normalize(text);
    return Object.entries(assets).find(([name]) => path.endsWith(name.replace(/^(\.\.\/)*/, "/")))?.[1];
  }

  function patch(owner: object, name: string, answer: (read: () => Bytes, ...rest: never[]) => unknown): void {
    const original = (owner as Record<string, Read>)[name];
    const value: Read = (path, ...rest) => {
      const read = find(path);
      return read ? answer(read, ...rest) : original.call(owner, path, ...rest);
    };
    Object.defineProperty(owner, name, { value, writable: true, configurable: true });
  }

  const buffer = (read: () => Bytes): Buffer => Buffer.from(read().buffer);
  patch(fs, "existsSync", () => true);
  patch(fs, "readFileSync", buffer);
  patch(fs, "readFile", (read, ...rest: ((error: null, data: Buffer) => void)[]) => queueMicrotask(() => rest.at(-1)!(null, buffer(read))));
  patch(fs.promises, "readFile", (read) => Promise.resolve(buffer(read)));
  patch(Deno, "readFileSync", (read) => read());
  patch(Deno, "readFile", (read) => Promise.resolve(read()));
  patch(globalThis, "fetch", (read) => Promise.resolve(new Response(read(), { headers: { "content-type": "application/wasm" } })));
}
