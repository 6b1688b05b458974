package builtins_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/flow/flowtest"
	"github.com/triggerfish/triggerfish/internal/scan/flow/heap"
)

// Package oracle checks that the models lose nothing. These check that they add nothing.

func TestObjects(t *testing.T) {
	flowtest.Expect(t, map[string]string{
		"const got = Object.assign({ a: 'a' }, { a: 'b' }).a;":              `"b"`,
		"const got = Object.keys({ a: 1, b: 2 })[1];":                       `"b"`,
		"const got = Object.fromEntries([['a', 1], ['b', 2]]).b;":           "2",
		"const got = Object.defineProperty({}, 'a', { get: () => 'a' }).a;": `"a"`,
		"const got = Reflect.get({ a: 'a', b: 'b' }, 'b');":                 `"b"`,
		"const got = ((a, b) => b).bind(null, 'a').apply(null, ['b']);":     `"b"`,
		"const got = new Error('a', { cause: 'b' }).cause;":                 `"b"`,
		"const got = JSON.parse('{}').Deno;":                                "data",
	})
}

func TestCollections(t *testing.T) {
	flowtest.Expect(t, map[string]string{
		"const got = ['a', 'b'].map((x) => x + x)[1];":                     `"bb"`,
		"const got = ['a'].concat('b', ['c']).slice(1).join('-');":         `"b-c"`,
		"const got = new Map([['a', 1], ['b', 2]]).get('b');":              "2",
		"const [got] = new Set(['a']).values().map((x) => x + x);":         `"aa"`,
		"const got = (await Promise.all(['a', Promise.resolve('b')]))[1];": `"b"`,
		"const got = await Promise.resolve('a').then(() => 'b');":          `"b"`,
	})
}

func TestTexts(t *testing.T) {
	flowtest.Expect(t, map[string]string{
		"const got = 'lave'.split('').reverse().join('');":          `"eval"`,
		"const got = String.fromCharCode(...[104, 105]);":           `"hi"`,
		"const got = ' Ab '.trim().toLowerCase().repeat(2);":        `"abab"`,
		"const got = 'a-b-c'.replace(/-/g, '').slice(-2);":          `"bc"`,
		"const got = decodeURIComponent('%61') + String.raw`\\n`;":  `"a\n"`,
		"const got = new URL('/a', 'https://b.example/c').href;":    `"https://b.example/…"`,
		"const got = `${new URL('https://b.example/c').pathname}`;": `"…"`,
	})
}

func TestEvents(t *testing.T) {
	const emitter = "import E from 'node:events'; const e = new E(); "
	const target = "const t = new EventTarget(); t.addEventListener('a', ({ detail: got }) => {}); "
	flowtest.Expect(t, map[string]string{
		emitter + "e.on('a', (got) => {}); e.emit('a', 1); e.emit('b', 2);": "1",
		target + "t.dispatchEvent(new CustomEvent('a', { detail: 1 }));":    "1",
		"addEventListener('unload', ({ target: got }) => {});":              "globalThis",
		"setTimeout((got) => {}, 1, 'a');":                                  `"a"`,
	})
}

// The oracle may not run the built-ins below, so calls of them are only scanned.

// logged scans code, and lists the uses of a kind: each has its role, if any, and the values of its operand.
func logged(t *testing.T, kind heap.UseKind, code string) string {
	t.Helper()
	result := flowtest.Analyze(t, flowtest.Files{"mod.ts": code})
	var uses []string
	for _, use := range result.Uses {
		if use.Kind == kind {
			uses = append(uses, strings.TrimSpace(use.Name+" "+flowtest.Describe(result.Solution, use.Operand)))
		}
	}
	slices.Sort(uses)
	return strings.Join(slices.Compact(uses), ", ")
}

func TestFilesAreUsedInTheRightWay(t *testing.T) {
	for want, names := range map[string]struct{ deno, node string }{
		`"a"`: {
			"chdir watchFs chmod* chown* lstat* mkdir* readLink* realPath* stat* utime*",
			"existsSync watch access* chmod* chown* lstat* mkdir* stat*",
		},
		`listed "a"`:              {"readDir*", "opendir* readdir*"},
		`read "a"`:                {"readFile* readTextFile* open*", "createReadStream openAsBlob readFile* open*"},
		`written "a"`:             {"create* truncate* writeFile* writeTextFile*", "createWriteStream appendFile* truncate* writeFile*"},
		`removed "a"`:             {"remove*", "rm* rmdir* unlink*"},
		`read "a", written "b"`:   {"copyFile*", "copyFile* cp*"},
		`moved "a", written "b"`:  {"rename*", "rename*"},
		`linked "a", written "b"`: {"link* symlink*", "link* symlink*"},
	} {
		owners := map[string]string{"Deno": names.deno, "require('node:fs')": names.node, "require('node:fs/promises')": names.node}
		for owner, list := range owners {
			for name := range strings.FieldsSeq(list) {
				for _, suffix := range []string{"", "Sync"} { // * marks a function that has a Sync twin
					code := owner + "." + strings.Replace(name, "*", suffix, 1) + "('a', 'b');"
					if got := logged(t, heap.Entry, code); got != want {
						t.Errorf("%s: got %s, want %s", code, got, want)
					}
				}
			}
		}
	}
}

func TestFilesThatAreOpenedToWriteAndVariables(t *testing.T) {
	for code, want := range map[string]string{
		"Deno.open('a', { append: true });":       `read "a", written "a"`,
		"Deno.open('a', { write: false });":       `read "a"`,
		"require('node:fs').openSync('a', 'r+');": `read "a", written "a"`,
		"Deno.env.get('A');":                      `read "A"`,
		"Deno.env.has('A');":                      `"A"`,
		"Deno.env.set('A', 'b');":                 `"A"`,
		"Deno.env.delete('A');":                   `"A"`,
	} {
		if got := logged(t, heap.Entry, code); got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

func TestFoldersOfTheSystem(t *testing.T) {
	cases := map[string]string{
		"const got = Deno.env.get('XDG_CONFIG_HOME');":            `"…~/.config"`,
		"const got = Deno.env.toObject();":                        "process.env",
		"const got = require('node:os').homedir();":               `"…~"`,
		"const got = require('node:os').tmpdir();":                `"…~tmp"`,
		"const { homedir: got } = require('node:os').userInfo();": `"…" "…~" number`,
	}
	for _, function := range []string{"Deno.makeTempDir", "Deno.makeTempFile", "require('fs').mkdtemp", "require('fs/promises').mkdtemp"} {
		cases["const got = await "+function+"();"] = `"…~tmp/…"`
		cases["const got = await "+function+"Sync();"] = `"…~tmp/…"`
	}
	flowtest.Expect(t, cases)
}

func TestRequestsHaveTheirURLs(t *testing.T) {
	for code, want := range map[string]string{
		"fetch(new URL('https://a.example/b'));":                           `"https://a.example/b"`,
		"new WebSocket('wss://a.example');":                                `"wss://a.example"`,
		"new WebSocketStream('wss://a.example');":                          `"wss://a.example"`,
		"new EventSource('https://a.example');":                            `"https://a.example"`,
		"new WebTransport('https://a.example');":                           `"https://a.example"`,
		"Deno.createHttpClient({ proxy: { url: 'socks5://a.example' } });": `"http://a.example"`,
		"Deno.createHttpClient({});":                                       "",
		"Deno.openKv('https://a.example');":                                `"https://a.example"`,
		"Deno.openKv('a.db');":                                             "",
		"require('node:http').get('http://a.example');":                    `"http://a.example"`,
		"require('node:http').request({ host: 'a.example', port: 81 });":   `"http://a.example:81/"`,
		"new (require('node:http').ClientRequest)({ host: 'a.example' });": `"http://a.example/"`,
		"require('node:https').get({ hostname: 'a.example' });":            `"https://a.example/"`,
		"require('node:https').request('https://a.example');":              `"https://a.example"`,
		"require('node:http2').connect('https://a.example');":              `"https://a.example"`,
	} {
		if got := logged(t, heap.Requested, code); got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

func TestWhatGoesToTheLoadersLogIsPrinted(t *testing.T) {
	for _, function := range []string{"log", "log.debug", "log.info", "log.warn", "log.error"} {
		code := "export const createExecutor = (context) => { context." + function + "('a'); };"
		if got := logged(t, heap.Passed, code); got != `printed "a"` {
			t.Errorf("%s: got %s", code, got)
		}
	}
}

func TestAWorkerImportsItsFile(t *testing.T) {
	result := flowtest.Analyze(t, flowtest.Files{"mod.ts": "new Worker(new URL('./a.ts', import.meta.url));", "a.ts": ""})
	if imports := result.Program.Imports; len(imports) != 1 || imports[0].Specifier != "a.ts" || imports[0].Module == nil {
		t.Errorf("got the imports %+v", imports)
	}
}
