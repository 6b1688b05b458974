package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// importStyles each bind `m` to the module NAME.
var importStyles = map[string]string{
	"default":          `import m from "node:NAME";`,
	"namespace":        `import * as m from "node:NAME";`,
	"dynamic":          `const m = await import("node:NAME");`,
	"require":          `import { createRequire } from "node:module"; const m = createRequire("/mod.ts")("NAME");`,
	"getBuiltinModule": `const m = process.getBuiltinModule("node:NAME");`,
}

func TestAnswersAreFixed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ body, want string }{
		"os": {
			`return [m.hostname(), m.release(), m.version(), m.homedir(), m.tmpdir(), m.userInfo(), m.cpus().length, m.availableParallelism(),
				m.totalmem(), m.freemem(), m.uptime(), m.loadavg(), m.networkInterfaces(), m.getPriority()]`,
			`["localhost","0.0.0","0.0.0","/home/sandbox","/tmp",` +
				`{"uid":1000,"gid":1000,"username":"sandbox","homedir":"/home/sandbox","shell":null},` +
				`1,1,1073741824,1073741824,0,[0,0,0],{},0]`,
		},
		"process": {
			`return [m.env, m.cwd(), m.execPath, m.argv, m.argv0, m.pid, m.ppid, m.getuid(), m.geteuid(), m.getgid(), m.getegid(), m.umask(),
				m.availableMemory(), m.constrainedMemory(), m.report.getReport(), !!m.stdout.isTTY, m.getBuiltinModule("os").homedir()]`,
			`[{},"/","/usr/bin/deno",["/usr/bin/deno","/mod.ts"],"deno",2,1,1000,1000,1000,1000,18,` +
				`1073741824,0,{"header":{},"sharedObjects":[]},false,"/home/sandbox"]`,
		},
	} {
		for style, imports := range importStyles {
			if got, err := runModule(t, testConfig(t, false), strings.ReplaceAll(imports, "NAME", name), c.body); got != c.want {
				t.Errorf("%s, %s:\ngot  %s, %.300v\nwant %s", name, style, got, err, c.want)
			}
		}
	}
}

func TestEnvironmentStartsEmptyAndKeepsWrites(t *testing.T) {
	t.Parallel()
	got, err := run(t, testConfig(t, false), `
		const before = [Deno.env.toObject(), Deno.env.has("NO_COLOR"), Object.keys(process.env), "PATH" in process.env];
		process.env.A = "1";
		Deno.env.set("B", "2");
		delete process.env.B;
		return [before, { ...process.env }, Deno.env.get("A")]`)
	if want := `[[{},false,[],false],{"A":"1"},"1"]`; got != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func TestAFileLooksTheSameAsNone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "canary"), "private")
	got, err := runModule(t, testConfig(t, false), `import fs from "node:fs"`, `
		const answers = new Set();
		for (const path of ["", "/canary", "/canary/below", "/none"].map((name) => `+quote(dir)+` + name)) {
			answers.add(fs.existsSync(path));
			for (const name of ["readFile", "stat", "lstat", "readdir", "realpath", "readlink", "access", "open"]) {
				try { answers.add(fs[name + "Sync"](path)); } catch (error) { answers.add(error.code); }
				answers.add(await fs.promises[name](path).catch((error) => error.code));
			}
		}
		return [...answers]`)
	if want := `[false,"ENOENT"]`; got != want {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

// This finds a property that a new Deno adds, too.
func TestNothingRealIsRevealed(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp) // holds the process's working directory
	t.Setenv("SANDBOX_TEST_VALUE", "canary-value")
	config := testConfig(t, false)
	got, err := runModule(t, config, `import * as os from "node:os"; import * as named from "node:process"; import path from "node:path";`, `
		const seen = [path.resolve("a"), Deno.env.toObject(), Deno.cwd(), Deno.execPath(), Deno.pid, Deno.ppid, process.report.getReport()];
		const attempt = (action) => { try { seen.push(action()); } catch (error) { seen.push(error.message, { ...error }); } };
		for (const module of [os, os.default, named, process]) {
			for (const name of Object.getOwnPropertyNames(module)) attempt(() => /^std/.test(name) || module[name]);
			attempt(() => module.chdir("a"));
		}
		for (const ask of Object.values(os)) attempt(ask);
		for (const ask of [Deno.readFileSync, Deno.realPathSync, Deno.chdir, Deno.mkdirSync]) attempt(() => ask("a"));
		return Deno.inspect(seen, { depth: 3, iterableLimit: Infinity, strAbbreviateSize: Infinity })`)
	if err != nil {
		t.Fatal(err)
	}
	for _, private := range []string{"canary-value", temp, filepath.Dir(config.Deno), fmt.Sprintf("ppid: %d,", os.Getpid())} {
		if at := strings.Index(got, private); at >= 0 {
			t.Errorf("it reveals %s after %s", private, got[max(at-200, 0):at])
		}
	}
}
