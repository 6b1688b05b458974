// Fixed answers about the machine, in place of the real ones and of Deno's refusals.

const user = { uid: 1000, gid: 1000, username: "sandbox", homedir: "/home/sandbox", shell: null };
const memoryBytes = 1 << 30;

function define(target: object, values: object): void {
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}

/** Starts empty, and keeps what the plugin sets. */
function createEnv(): Deno.Env {
  const variables = new Map<string, string>();
  return {
    get: (name) => variables.get(name),
    has: (name) => variables.has(name),
    set: (name, value) => void variables.set(name, String(value)),
    delete: (name) => void variables.delete(name),
    toObject: () => Object.fromEntries(variables),
  };
}

/** Most of `process` and `node:os` asks these in turn. */
export function maskDeno(): void {
  define(Deno, {
    env: createEnv(),
    pid: 2,
    ppid: 1,
    cwd: () => "/",
    execPath: () => "/usr/bin/deno",
    uid: () => user.uid,
    gid: () => user.gid,
    umask: () => 0o022,
    hostname: () => "localhost",
    osRelease: () => "0.0.0",
    osUptime: () => 0,
    loadavg: () => [0, 0, 0],
    networkInterfaces: () => [],
    systemMemoryInfo: () => ({
      total: memoryBytes,
      free: memoryBytes,
      available: memoryBytes,
      buffers: 0,
      cached: 0,
      swapTotal: 0,
      swapFree: 0,
    }),
  });
  define(Navigator.prototype, { hardwareConcurrency: 1 });
}

/** A function added here or in maskProcess needs its name in program.go, for named imports. */
export function maskOs(os: object): void {
  define(os, {
    cpus: () => [{ model: "unknown", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
    getPriority: () => 0,
    homedir: () => user.homedir,
    tmpdir: () => "/tmp",
    uptime: Deno.osUptime,
    userInfo: () => ({ ...user }),
  });
}

export function maskProcess(process: NodeJS.Process): void {
  process.argv.splice(1, Infinity, "/mod.ts");
  define(process, {
    cwd: Deno.cwd,
    umask: Deno.umask,
    geteuid: Deno.uid,
    getegid: Deno.gid,
    getgroups: () => [user.gid],
    constrainedMemory: () => 0,
    // Deno's own error names the real working directory.
    chdir(path: string): never {
      throw Object.assign(new Error(`ENOENT: no such file or directory, chdir '${path}'`), { code: "ENOENT", syscall: "chdir", path });
    },
  });
  define(process.report, { getReport: () => ({ header: {}, sharedObjects: [] }) });
}
