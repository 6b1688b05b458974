// Fits the runtime to a process without permissions, so that libraries find an empty world and a way to send requests.
// None of this is a boundary: code that gets around it meets Deno's permissions.

import { routeFetchThroughHost } from "./fetch.ts";
import { routeAgentThroughHost } from "./http.ts";
import { refuseUnscanned } from "./module.ts";
import { maskDeno, maskOs, maskProcess } from "./world.ts";
import { joinWrites } from "./writes.ts";

/** Node's modules that we change, each when it is first used: loading them all would double the start time. */
const patches = new Map<string, (exports: never) => void>(Object.entries({
  os: maskOs,
  https: routeAgentThroughHost,

  http(http: Parameters<typeof routeAgentThroughHost>[0] & { ClientRequest: { prototype: never } }): void {
    routeAgentThroughHost(http);
    joinWrites(http.ClientRequest.prototype);
  },

  worker_threads(threads: { Worker: new (specifier: unknown, options: unknown) => object }): void {
    threads.Worker = class Worker extends threads.Worker {
      constructor(specifier: unknown, options: unknown) {
        refuseUnscanned(specifier);
        super(specifier, options);
      }
    };
  },

  process(process: NodeJS.Process): void {
    maskProcess(process);
    const original = copyUnread(process, "getBuiltinModule");
    process.getBuiltinModule = (id: string) => patched(id, original.getBuiltinModule(id));
  },

  module({ prototype }: { prototype: { require(id: string): unknown } }): void {
    const { require } = prototype;
    prototype.require = function (id): unknown {
      return patched(id, require.call(this, id));
    };
  },
}));

function patched<T>(id: string, exports: T): T {
  const name = id.replace(/^node:/, "");
  const patch = patches.get(name);
  patches.delete(name);
  patch?.(exports as never);
  return exports;
}

/** Copies a property without running its getter, which would load a module. */
function copyUnread<T, K extends keyof T>(source: T, name: K): Pick<T, K> {
  return Object.defineProperty({}, name, Object.getOwnPropertyDescriptor(source, name)!) as Pick<T, K>;
}

function Worker(specifier: unknown): never {
  refuseUnscanned(specifier);
  throw new TypeError("refused: sandboxed code has no files to start a worker from");
}

export function confine(): void {
  routeFetchThroughHost();
  maskDeno();
  Object.defineProperty(globalThis, "Worker", { value: Worker, writable: true, configurable: true });
  const original = copyUnread(globalThis, "process");
  Object.defineProperty(globalThis, "process", { get: () => patched("process", original.process) });
  // The facades of program.go call this.
  Object.defineProperty(globalThis, Symbol.for("triggerfish.patch"), { value: patched });
}
