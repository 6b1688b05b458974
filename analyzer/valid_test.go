package analyzer_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

func runInDeno(t *testing.T, content files) string {
	t.Helper()
	deno := exec.CommandContext(t.Context(), testtools.Deno(t), "run", "--quiet", "--no-remote", "--allow-read=.", "mod.ts")
	deno.Dir = t.TempDir()
	deno.Env = append(deno.Environ(), "NO_COLOR=1", "DENO_NO_UPDATE_CHECK=1", "DENO_DIR="+t.TempDir())
	reeftest.Write(t, deno.Dir, content)
	output, err := deno.CombinedOutput()
	if err != nil || len(output) == 0 {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

// Each sample has one dangerous call, in or after a construct that esbuild or a grammar refuses.
func TestValidCodeIsScannedAndBundledAsDenoRunsIt(t *testing.T) {
	const decorator = "function d(..._: any[]): any { console.log(arguments.length); }\n"
	for name, sample := range map[string]struct{ file, code string }{
		"malformed escapes":     {"a.ts", "console.log(String.raw`C:\\users\\\\u ${atob('')} \\xi \\u{ \\u{110000} \\x4`);"},
		"a new object, called":  {"a.ts", `console.log(new Proxy(() => ")?.(", {})?.(atob("")));`},
		"import.defer":          {"a.ts", `console.log((await import.defer("./words.ts")).first, "import.defer(", atob(""));`},
		"import.defer, spaced":  {"a.ts", `const m = await import . defer ("./words.ts"); console.log(m.first, atob(""));`},
		"import defer":          {"a.ts", `import defer * as m from "./words.ts"; console.log(m.first, atob(""));`},
		"import.source":         {"a.ts", `export const f = async () => (await import.source("node:path")).x; console.log(atob(""));`},
		"a member named import": {"a.ts", `const o = { import: { defer: (x: string) => x } }; console.log(o.import.defer(atob("")));`},
		"stacked labels": {"a.ts",
			`a: /* b: */ bb: ccc: for (const n of [1, 2]) { for (;;) { console.log(n); if (n > 1) continue bb; continue a; } } atob("");`},
		"a label used twice": {"a.js", `a: b: do { for (;;) continue a; } while (0); a: c: for (const n of [1]) { b: for (const m of ` +
			`[1, 2]) { console.log("a: b: for", atob("")); if (m) continue /* c */ a; else break; } }`},
		"parameter decorators":    {"legacy.ts", decorator + `class A { constructor(@d x = 1) {} @d m(@(d(atob("")) ?? d) y: 1) {} }`},
		"decorated declarations":  {"legacy.ts", decorator + `abstract class A { @d declare x: 1; @d y = atob(""); }`},
		"decorators and labels":   {"legacy.ts", decorator + `class A { m(@d x: 1) { a: b: for (;;) { if (x) continue a; atob(""); } } }`},
		"undefined as a name":     {"a.js", `undefined: for (;;) { console.log({ undefined }, atob("")); break undefined; }`},
		"no extension":            {"helper", `const x: string = atob(""); console.log([x]);`},
		"no extension, no types":  {"helper", `import { first } from "./words.ts"; console.log(1 < 2, first, atob(""));`},
		"dot file":                {".helper", `console.log(1, atob(""));`},
		"named like a repository": {".git", `console.log(1, atob(""));`},
		"named like WebAssembly":  {".wasm", `console.log(1 as number, atob(""));`},
	} {
		t.Run(name, func(t *testing.T) {
			content := files{"mod.ts": fmt.Sprintf("import %q;", "./"+sample.file), sample.file: sample.code,
				"words.ts": `export const first = "a";`}
			if sample.file == "legacy.ts" {
				content["deno.json"] = `{"compilerOptions": {"experimentalDecorators": true}}`
			}
			result := scan(t, content)
			before, _, _ := strings.Cut(sample.code, "atob")
			place := fmt.Sprintf("%s:%d:%d", sample.file, strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n"))
			expect(t, "findings", describe(result.Findings, func(f analyzer.Finding) string {
				return fmt.Sprintf("%s:%d:%d %s", f.File, f.Line, f.Column, f.Rule)
			}), place+" atob")
			bundle, err := modules.Of(result).Bundle(modules.BundleOptions{SourceMap: true})
			reeftest.Must(t, err)
			if got, want := runInDeno(t, files{"mod.ts": string(bundle.Code)}), runInDeno(t, content); got != want {
				t.Errorf("the bundle printed %q, and its sources %q", got, want)
			}
			if !strings.Contains(string(bundle.SourceMap), `"`+sample.file+`"`) {
				t.Errorf("the source map lacks the file: %.200s", bundle.SourceMap)
			}
		})
	}
}

func TestCodeThatCannotBeReadOneWayIsUnscannable(t *testing.T) {
	for name, sample := range map[string]struct{ file, code, reason string }{
		"a label on a block":      {"a.ts", `a: b: { for (;;) continue a; }`, "Cannot continue"},
		"an untagged bad escape":  {"a.ts", "`\\users`;", "syntax error"},
		"an error after a mend":   {"a.ts", `class A { m(@d x) {} } let 1;`, `found "1"`},
		"a call, or a comparison": {"helper", `fetch<string>("https://example.com");`, "as JavaScript and another as TypeScript"},
	} {
		t.Run(name, func(t *testing.T) {
			result := scan(t, files{"mod.ts": fmt.Sprintf("import %q;", "./"+sample.file), sample.file: sample.code})
			if len(result.Findings) != 1 || !strings.Contains(result.Findings[0].Message, sample.reason) ||
				strings.Contains(result.Findings[0].Help, "deno check") {
				t.Errorf("got %+v", result.Findings)
			}
		})
	}
}

func TestOnlyAnUnimportedAppleDoubleIsLeftOut(t *testing.T) {
	const attributes = "\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        \x00\xb0"
	for name, sample := range map[string]struct {
		content files
		ok      bool
	}{
		"unimported":   {files{"mod.ts": "", "._mod.ts": attributes, "lib/._a.d.ts": attributes}, true},
		"imported":     {files{"mod.ts": `import "./._mod.ts";`, "._mod.ts": attributes}, false},
		"really code":  {files{"mod.ts": "", "._mod.ts": `eval("1");`}, false},
		"another name": {files{"mod.ts": "", "_mod.ts": attributes}, false},
	} {
		t.Run(name, func(t *testing.T) {
			result := scan(t, sample.content)
			if result.OK != sample.ok || slices.Equal(result.ScannedFiles, []string{"mod.ts"}) != sample.ok {
				t.Errorf("scanned %q, and found %q", result.ScannedFiles, findingsOf(result))
			}
		})
	}
}
