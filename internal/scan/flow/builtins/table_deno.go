package builtins

import "github.com/triggerfish/triggerfish/internal/scan/flow/heap"

// forms are the things that fire a rule without being named, such as an option. The name says what was seen.
var forms = map[string]string{
	WasmImport:       Wasm,
	AddonImport:      NativeCode,
	socketPathOption: RawSocket,
	connectionOption: RawSocket,
	socketProxy:      RawSocket,
}

const (
	socketPathOption = "form:a request over a Unix socket (socketPath)"
	connectionOption = "form:a request over a socket of the plugin's own (createConnection)"
	socketProxy      = "form:a proxy on a raw socket (Deno.createHttpClient)"

	environmentSource = "the environment is read here"
)

// denoRows list every member of Deno, those of Deno 1 included: a member that is not here is a finding.
func denoRows() []row {
	return append(denoFileRows(), []row{
		{names: "Deno", traits: heap.Guard | heap.Listed, base: ObjectPrototype},
		{owner: "Deno", rule: Eval, names: "internal core"},
		{owner: "Deno", rule: Subprocess, names: "Command command run exec spawn* kill ChildProcess Process"},
		{owner: "Deno", rule: Listener, names: "listen* serve* upgradeWebSocket upgradeWebTransport"},
		{owner: "Deno", rule: RawSocket, names: "connect* startTls resolveDns QuicEndpoint"},
		{owner: "Deno", rule: NativeCode, names: "dlopen Unsafe*"},
		{owner: "Deno", rule: Persistence, names: "openKv cron Kv"},
		{owner: "Deno", rule: SystemInfo, names: `hostname networkInterfaces memoryUsage systemMemoryInfo cpuUsage loadavg osRelease osUptime
			uid gid cwd execPath`},

		{owner: "Deno", rule: Environment, names: "env", traits: heap.Watch, base: ObjectPrototype},
		{owner: "Deno.env", names: "get", traits: heap.Watch, does: behaviour{takes: "_t", model: readVariable}},
		{owner: "Deno.env", names: "toObject", traits: heap.Watch, does: behaviour{takes: "_", model: readEnvironment}},
		{owner: "Deno.env", names: "has delete", traits: heap.Watch, does: behaviour{"_t", heap.GivesBoolean, useVariable}},
		{owner: "Deno.env", names: "set", traits: heap.Watch, does: behaviour{"_t", heap.GivesUndefined, useVariable}},

		{owner: "Deno", rule: Filesystem, names: `FsFile File bundle umask
			fdatasync* flock* fstat* fsync* ftruncate* funlock* futime* seek* read readSync write writeSync`},

		{owner: "Deno", names: "createHttpClient", traits: heap.Watch, does: static(createHTTPClient)},
		{owner: "Deno", names: "openKv", traits: heap.Watch, does: static(openKV)},
		{owner: "Deno", names: "inspect", does: behaviour{takes: "_d", gives: heap.GivesText}},
		{owner: "Deno", names: "args build version errors permissions stdin stdout stderr", base: ObjectPrototype},
		{owner: "Deno", names: "stdout.write stdout.writeSync stderr.write stderr.writeSync", does: behaviour{"_d", heap.GivesData, logPrinted}},
		{owner: "Deno", does: mixer, names: `AtomicOperation HttpClient KvListIterator KvU64 PermissionStatus Permissions SeekMode
			addSignalListener bench brand consoleSize exit exitCode isatty jupyter lint mainModule noColor pid ppid refTimer
			removeSignalListener telemetry test unrefTimer webgpu
			Buffer close copy customInspect iter iterSync metrics readAll readAllSync resources writeAll writeAllSync`},

		{names: ImportMeta, base: ObjectPrototype},
		{owner: ImportMeta, names: "resolve", does: static(resolveFromModule)},
	}...)
}
