package loader_test

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/loader"
	"github.com/triggerfish/triggerfish/publish"
)

var neighbours = map[string]string{
	"add.wasm": reeftest.WasmAdder, "lib/times.wasm": reeftest.WasmCaller("./glue.js", "times"),
	"lib/glue.js": "export const times = (a, b) => a * b;",
	"x.ts":        `export const x = "top"; export type T = string;`, "lib/x.ts": `export const x = "lib";`, "x.json": `{"x": "json"}`,
	"all.ts": `export * from "./x.ts"; export * from "./all.ts"; export default 1;`, "open.ts": `export * from "node:path";`,
	"lib/both.ts": `export const both = async () => (await import(import.meta.resolve("./x.ts"))).x +
		(await import(new URL("../x.ts", import.meta.url).href)).x;`,
	"lib/meta.ts": `export const where = (function ($meta) { return import.meta.url + import.meta.dirname; })({ url: "forged" });`,
}

// What passes the scan gives the result that plain Deno does, from its sources and once it is published.
func TestWhatIsLoadableRunsAsInDeno(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		top, body, want string
		onlySources     bool
	}{
		"wasm": {`import * as w from "./add.wasm";`, `return [w.add(1, 2), w["a-b"], w.memory.buffer.byteLength].join();`,
			"3,7,65536", false},
		"wasm's imports": {"", `return String((await import("./lib/times.wasm")).add(3, 2));`, "6", false},
		"resolved names": {`import { both } from "./lib/both.ts";`, "return both();", "libtop", false},
		"resolved JSON":  {"", `return (await import(import.meta.resolve("./x.json"), { with: { type: "json" } })).default.x;`, "json", false},
		"a list of names": {"", `let out = ""; for (const name of ["./x.ts", "node:path"]) { const m = await import(name); out += m.x ?? m.sep; }
			return out;`, "top/", false},
		"a template": {"", "const name = 'x'; return (await import(`./lib/${name}.ts`)).x;", "lib", false},
		// The bundler would search the disk for these.
		"a pattern": {"", "if (input.mode) await import(`./${input.mode}.go`), require('./' + input.mode); return 'ok';", "ok", true},
		"each file's import.meta": {`import { where } from "./lib/meta.ts";`,
			`return String(/^file:.*\/p\/lib\/meta\.ts.*\/p\/lib$/.test(where));`, "true", true},
		"names and types": {`import one, { x, T } from "./all.ts"; import { sep } from "./open.ts";`,
			"const t: T = x; return t + one + sep;", "top1/", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSession(t, "", loader.Options{})
			dir := source{name: "p", top: c.top, body: c.body}.write(t, t.TempDir())
			reeftest.Write(t, dir, neighbours)
			deno := exec.CommandContext(t.Context(), testtools.Deno(t), "eval", "-p", `await (await import("./mod.ts")).createExecutor({})("", {})`)
			deno.Dir, deno.Env = dir, []string{"DENO_DIR=" + t.TempDir(), "NO_COLOR=1", "DENO_NO_UPDATE_CHECK=1"}
			if output, err := deno.CombinedOutput(); string(output) != c.want+"\n" {
				t.Fatalf("Deno gives %s, %v", output, err)
			}
			_, err := s.Load(t.Context(), dir)
			must(t, err)
			s.wantResult("p", "", c.want)
			if c.onlySources {
				return
			}
			published, err := publish.Plugin(t.Context(), dir, publish.Options{Out: t.TempDir()})
			must(t, err)
			_, err = s.Load(t.Context(), published.Dir)
			must(t, err)
			s.wantResult("p", "", c.want)
		})
	}
}

func TestWhatWouldNotLoadIsNotLoadable(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ top, wasm, want string }{
		{`import { y } from "./x.ts"; y;`, "", `x.ts has no export "y"`},
		{`import y from "./lib/x.ts"; y;`, "", `lib/x.ts has no export "default"`},
		{`import { y } from "./all.ts"; y;`, "", `all.ts has no export "y"`},
		{`import { sub } from "./add.wasm"; sub;`, "", `add.wasm has no export "sub"`},
		{`import source m from "./add.wasm"; m;`, "", "the loader has no `import source`"},
		{"", "hello", "w.wasm is not a WebAssembly module"},
		{"", reeftest.WasmCaller("env", "f"), `a sandboxed plugin cannot load "env"`},
		{"", reeftest.WasmCaller("./add.wasm", "add"), "the loader links it only to code"},
		{"", reeftest.WasmCaller("triggerfish:commonjs", "run"), "the loader links it only to code"},
		{"", reeftest.WasmCaller("node:child_process", "execSync"), "subprocess"},
		{"", reeftest.WasmCaller("node:process", "dlopen"), "native-code"},
	} {
		dir := source{name: "p", top: cmp.Or(c.top, `import "./w.wasm";`)}.write(t, t.TempDir())
		reeftest.Write(t, dir, neighbours)
		writeFile(t, filepath.Join(dir, "w.wasm"), c.wasm)
		scan, err := analyzer.New(analyzer.Options{}).Scan(t.Context(), dir)
		must(t, err)
		if got := (&loader.RejectedError{Scan: scan}).Error(); scan.Loadable() || !strings.Contains(got, c.want) || len(scan.Problems) > 1 {
			t.Errorf("%s%q: got %s, want %s", c.top, c.wasm, got, c.want)
		}
	}
}

func TestNoPatternIsMatchedAgainstTheDisk(t *testing.T) {
	t.Parallel()
	for _, body := range []string{"return import(`./${input.mode}.none`) + '$mport';", "return module.require(`./${input.mode}.none`);"} {
		_, err := newSession(t, "", loader.Options{}).Load(t.Context(), source{name: "p", body: body}.write(t, t.TempDir()))
		wantError(t, err, "keep the name in a variable first")
	}
}
