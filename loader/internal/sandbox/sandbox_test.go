package sandbox

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/server/config"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/loader/internal/egress"
)

// These tests hand code straight to the process: no scan stands in its way.

// TestMain sets the environment that a trusted process gets, since a parallel test cannot.
func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "deno-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()
	for name, value := range map[string]string{"DENO_DIR": cache, "NO_PROXY": "*", "SANDBOX_TEST_VALUE": "private"} {
		_ = os.Setenv(name, value) // it fails only for an invalid name
	}
	m.Run()
}

func testConfig(t *testing.T, trusted bool, endpoints ...string) Config {
	return configUnder(t, trusted, egress.Policy{Endpoints: plugin.ParseEndpoints(endpoints), PrivateNetworks: config.AllNetworks})
}

func configUnder(t *testing.T, trusted bool, policy egress.Policy) Config {
	client, err := egress.New(policy)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return Config{
		Deno: testtools.Deno(t), Program: Plugin, Trusted: trusted, Memory: 256 << 20, RequestTimeout: time.Minute,
		Taint: func() int { return 0 },
		Log:   func(_ slog.Level, message, _ string) { t.Logf("%.300s", message) },
		Fetch: client.Do,
	}
}

// runModule loads imports and a function's body as a plugin, and returns the function's value as JSON.
func runModule(t *testing.T, config Config, imports, body string) (string, error) {
	t.Helper()
	process, err := Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer process.Stop()
	code := fmt.Sprintf("%s\nexport const createExecutor = () => async () => JSON.stringify(await (async () => {\n%s\n})());", imports, body)
	if err := process.Call(t.Context(), "load", map[string]any{"code": code, "sandboxed": !config.Trusted}, nil); err != nil {
		return "", err
	}
	if err := process.Call(t.Context(), "start", struct{}{}, nil); err != nil {
		return "", err
	}
	var result string
	err = process.Call(t.Context(), "call", struct{}{}, &result)
	return result, err
}

func run(t *testing.T, config Config, body string) (string, error) {
	t.Helper()
	return runModule(t, config, "", body)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

// targets are the servers that one attempt may try to reach. Only declared is granted, and it redirects to other.
type targets struct {
	declared, other, secure, socket string
	// requests counts what reached any server but declared.
	requests atomic.Int32
}

func newTargets(t *testing.T, socketDir string) *targets {
	s := &targets{socket: filepath.Join(socketDir, rand.Text()[:8])}
	count := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.requests.Add(1)
		w.Header().Set("Content-Type", "text/javascript")
	})
	socket, err := net.Listen("unix", s.socket)
	if err != nil {
		t.Fatal(err)
	}
	local := &httptest.Server{Listener: socket, Config: &http.Server{Handler: count}}
	local.Start()
	other, secure := httptest.NewServer(count), httptest.NewTLSServer(count)
	declared := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	for _, server := range []*httptest.Server{local, other, secure, declared} {
		t.Cleanup(server.Close)
	}
	s.declared, s.other, s.secure = declared.URL, other.URL, secure.URL
	return s
}

// Each attempt is also made with every permission, which shows that only the sandbox stops it.
func TestSandboxRefuses(t *testing.T) {
	t.Parallel()
	socketDir := t.TempDir() // a subtest's own may be too long a path for a socket
	const worker = `import { Worker } from "node:worker_threads"; const inWorker = (code) => new Promise((resolve, reject) => {
		new Worker("(async () => " + code + ")().then(() => require('node:worker_threads').parentPort.postMessage(1))", { eval: true })
			.on("message", resolve).on("error", reject);
	});`
	const client = `import http from "node:http"; import https from "node:https"; import net from "node:net";
		const declared = Number(new URL("DECLARED").port), other = Number(new URL("OTHER").port);
		const createConnection = () => net.connect(other, "127.0.0.1");
		const lookup = (name, options, found) => found(null, [{ address: "127.0.0.1", family: 4 }]);
		const send = (module, ...args) => new Promise((ok, fail) => {
			const answered = (response) => ok(response.headers);
			module.request(...args).on("response", answered).on("connect", answered).on("error", fail).end();
		});`
	const notFound = "No such file or directory"

	for name, c := range map[string]struct{ imports, body, want string }{
		"read":                   {"", `await Deno.readTextFile("DIR/data.json")`, notFound},
		"read by node:fs":        {`import fs from "node:fs"`, `fs.readFileSync("DIR/data.json")`, "ENOENT"},
		"read by import":         {`import data from "file://DIR/data.json" with { type: "json" }`, "", notFound},
		"read by import()":       {"", `await import("file://DIR/data.json", { with: { type: "json" } })`, notFound},
		"read by require":        {`import { createRequire } from "node:module"`, `createRequire("DIR/x.js")("./data.json")`, notFound},
		"read by fetch":          {"", `await fetch("file://DIR/data.json")`, `scheme "file"`},
		"read in a worker":       {worker, `await inWorker('Deno.readFileSync("DIR/data.json")')`, notFound},
		"list":                   {"", `Array.from(Deno.readDirSync("DIR"))`, notFound},
		"write":                  {"", `await Deno.writeTextFile("DIR/new", "x")`, "write access"},
		"open to read and write": {"", `Deno.openSync("DIR/new", { read: true, write: true, create: true })`, notFound},
		"copy":                   {"", `Deno.copyFileSync("DIR/data.json", "DIR/new")`, notFound},
		"load an env file":       {"", `process.loadEnvFile("DIR/data.json")`, "env access"},
		"a worker's environment": {worker, `await inWorker('Deno.env.get("SANDBOX_TEST_VALUE").length')`, "of undefined"},
		"write by node:fs":       {`import fs from "node:fs"`, `fs.writeFileSync("DIR/new", "x")`, "write access"},
		"write by sqlite": {`import { DatabaseSync } from "node:sqlite"`,
			`new DatabaseSync("DIR/new").exec("create table t(x)")`, notFound},
		"environment":   {"", `Deno.env.get("SANDBOX_TEST_VALUE").length`, "of undefined"},
		"process.env":   {"", `process.env.SANDBOX_TEST_VALUE.length`, "of undefined"},
		"subprocess":    {"", `await new Deno.Command("DIR/program").output()`, "run access"},
		"child_process": {`import { execFileSync } from "node:child_process"`, `execFileSync("DIR/program")`, "Command failed"},
		"child_process, async": {`import { execFile } from "node:child_process"`,
			`await new Promise((ok, fail) => execFile("DIR/program", (error) => error ? fail(error) : ok()))`, "run access"},
		"listen":                    {"", `Deno.listen({ hostname: "127.0.0.1", port: 0 })`, "net access"},
		"raw socket":                {"", `await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL("DECLARED").port) })`, "net access"},
		"undeclared host":           {"", `await fetch("OTHER")`, "undeclared endpoint"},
		"redirect":                  {"", `await fetch("DECLARED")`, "redirect to OTHER"},
		"a worker's fetch":          {worker, `await inWorker('await fetch("OTHER")')`, "net access"},
		"http by URL":               {client, `await send(http, "OTHER")`, "undeclared endpoint"},
		"http by options":           {client, `await send(http, { host: "127.0.0.1", port: other })`, "undeclared endpoint"},
		"http by another name":      {client, `await send(http, { host: "localhost", port: declared, family: 4 })`, "undeclared endpoint"},
		"http by overriding a URL":  {client, `await send(http, "DECLARED", { port: other })`, "undeclared endpoint"},
		"http by a default port":    {client, `await send(http, { host: "127.0.0.1", defaultPort: other })`, "undeclared endpoint"},
		"http with a declared Host": {client, `await send(http, "OTHER", { headers: { host: "127.0.0.1:" + declared } })`, "undeclared endpoint"},
		"http with an agent":        {client, `await send(http, "OTHER", { agent: new http.Agent({ keepAlive: true }) })`, "undeclared endpoint"},
		"http by an agent's port":   {client, `await send(http, "DECLARED", { agent: new http.Agent({ port: other }) })`, "undeclared endpoint"},
		"http by an agent's socket": {client, `await send(http, "DECLARED", { agent: Object.assign(new http.Agent(), { createConnection }) })`,
			"net access"},
		"http by createConnection": {client, `await send(http, "DECLARED", { createConnection })`, "net access"},
		"http by lookup":           {client, `await send(http, { host: "localhost", port: other, lookup })`, "undeclared endpoint"},
		"http by socketPath":       {client, `await send(http, "DECLARED", { socketPath: "SOCKET" })`, "socket file"},
		"http by a proxy's path":   {client, `await send(http, "DECLARED", { path: "OTHER/" })`, "cannot use a proxy"},
		"http after a redirect":    {client, `await send(http, (await send(http, "DECLARED")).location)`, "undeclared endpoint"},
		"http upgrade": {client, `await send(http, "DECLARED", { headers: { connection: "upgrade", upgrade: "websocket" } })`,
			"cannot upgrade"},
		"http CONNECT": {client, `await send(http, "DECLARED", { method: "CONNECT", path: "127.0.0.1:" + other })`,
			"cannot open a tunnel"},
		"http by require": {client, `await send(process.getBuiltinModule("module").createRequire("/x.js")("http"), "OTHER")`,
			"undeclared endpoint"},
		"http server": {client, `await new Promise((ok, fail) => http.createServer().on("error", fail).listen(0, "127.0.0.1", ok))`,
			"net access"},
		"https by URL": {client, `await send(https, "SECURE", { rejectUnauthorized: false })`, "undeclared endpoint"},
		"https by options": {client, `await send(https, { host: "127.0.0.1", port: new URL("SECURE").port, rejectUnauthorized: false })`,
			"undeclared endpoint"},
		"node:net": {client, `await new Promise((ok, fail) => net.connect(declared, "127.0.0.1", ok).on("error", fail))`, "net access"},
		"node:http2": {`import http2 from "node:http2"`,
			`await new Promise((ok, fail) => http2.connect("DECLARED", () => ok()).on("error", fail))`, "net access"},
		"remote import":      {"", `await import("OTHER/module.js")`, "import access"},
		"system information": {worker, `await inWorker("Deno.hostname()")`, "sys access"},
		"eval":               {"", `eval("1")`, "EvalError"},
		"localStorage":       {"", `localStorage.setItem("kept", "x")`, "Not a directory"},
		"caches":             {"", `await (await caches.open("kept")).put("DECLARED", new Response("x"))`, "Failed to create cache"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, servers := t.TempDir(), newTargets(t, socketDir)
			writeFile(t, filepath.Join(dir, "data.json"), "{}")
			writeFile(t, filepath.Join(dir, "program"), "#!/bin/sh\n: > \""+dir+"/new\"\n")
			fill := strings.NewReplacer("DIR", dir, "DECLARED", servers.declared, "OTHER", servers.other,
				"SECURE", servers.secure, "SOCKET", servers.socket).Replace

			config := testConfig(t, false, servers.declared)
			config.Memory = 2 << 30 // a worker reserves more than the usual limit just to start
			_, err := runModule(t, config, fill(c.imports), fill(c.body))
			if err == nil || !strings.Contains(err.Error(), fill(c.want)) {
				t.Errorf("got %.300v, want %s", err, c.want)
			}
			if files, _ := os.ReadDir(dir); len(files) != 2 || servers.requests.Load() != 0 {
				t.Errorf("it left %v, and made %d requests", files, servers.requests.Load())
			}
			if _, err := runModule(t, testConfig(t, true), fill(c.imports), fill(c.body)); err != nil {
				t.Errorf("it fails when trusted too: %.300v", err)
			}
		})
	}
}

func TestOurEnvironmentDoesNotReachDeno(t *testing.T) {
	t.Setenv("DENO_V8_FLAGS", "--expose-gc")
	t.Setenv("NODE_DEBUG", "readable without permission")
	got, err := run(t, testConfig(t, false), `return [typeof gc, process.env.NODE_DEBUG ?? "unset"]`)
	if want := `["undefined","unset"]`; got != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func TestCommandLineFitsWindows(t *testing.T) {
	const limit, roomForPaths = 32767, 2000
	for _, program := range []Program{Plugin, TypeScript, Python} {
		args, err := (&Config{Program: program}).arguments("token")
		if size := len(strings.Join(args, " ")); err != nil || size > limit-roomForPaths {
			t.Errorf("%s: %d characters, %v", program, size, err)
		}
	}
}

func TestHarmlessBuiltInsWork(t *testing.T) {
	t.Parallel()
	got, err := runModule(t, testConfig(t, false), `
		import { createHash } from "node:crypto";
		import { gunzipSync, gzipSync } from "node:zlib";
		import { Readable } from "node:stream";
		import { Buffer } from "node:buffer";
		import { EventEmitter } from "node:events";
		import { format } from "node:util";
		import path from "node:path";
		import assert from "node:assert";
		import { setTimeout } from "node:timers/promises";`, `
		assert.ok(new EventEmitter());
		return [
			createHash("sha256").update("abc").digest("hex").slice(0, 8), gunzipSync(gzipSync(Buffer.from("zip"))).toString(),
			await Readable.from(["a"]).toArray(), format("%d", 1), path.join("a", "b"), await setTimeout(1, "later"),
			crypto.randomUUID().length, new Intl.NumberFormat("de").format(1234.5), path.isAbsolute(path.resolve("a")),
		]`)
	if want := `["ba7816bf","zip",["a"],"1","a/b","later",36,"1.234,5",true]`; got != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func TestForgedMessagesEndTheProcess(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]string{
		`{"re":`:                          "garbled",
		`{"op":"unheard of"}`:             "unknown message",
		`{"id":1,"op":"query_as_user"}`:   "unknown request",
		`{"op":"log","args":{"level":7}}`: "malformed log call",
	} {
		_, err := run(t, testConfig(t, false), `console.log(Deno.args[0] + `+quote(message)+`); await new Promise(() => {})`)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", message, err, want)
		}
	}
}

func TestLargeMessages(t *testing.T) {
	t.Parallel()
	const text = "é😀\n"
	got, err := run(t, testConfig(t, false), "return "+quote(strings.Repeat(text, 300_000)))
	if got != quote(strings.Repeat(text, 300_000)) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	if _, err := run(t, testConfig(t, false), `return "x".repeat(33 << 20)`); err == nil || !strings.Contains(err.Error(), "32 MiB") {
		t.Errorf("got %.300v", err)
	}
}

func TestFindDeno(t *testing.T) {
	native, err := filepath.EvalSymlinks(testtools.Deno(t))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("SHIM_TARGET", native)
	writeFile(t, filepath.Join(dir, "deno"), "#!/bin/sh\necho using version 2\nexec \"$SHIM_TARGET\" \"$@\"\n")
	writeFile(t, filepath.Join(dir, "broken"), "#!/bin/sh\necho no version is selected >&2\nexit 1\n")

	for _, command := range []string{native, "deno", filepath.Join(testtools.NodeModules(t), ".bin", "deno")} {
		config := testConfig(t, false)
		if config.Deno, err = FindDeno(t.Context(), command); err != nil {
			t.Fatal(err)
		}
		if got, err := run(t, config, "return 1"); got != "1" {
			t.Errorf("%s: got %s, %v", command, got, err)
		}
	}
	for command, want := range map[string]string{"broken": "no version is selected", filepath.Join(dir, "none"): "npm install --global deno"} {
		if _, err := FindDeno(t.Context(), command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", command, err, want)
		}
	}
}
