package analyzer_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
)

func TestATestCountsOnlyIfAnImportCouldLoadIt(t *testing.T) {
	const evil, counted, noted = "export const run = (text) => eval(text);", "a_test.ts: eval", "a_test.ts: eval() detected in a test"
	for name, sample := range map[string]struct {
		entry string
		more  files
		want  []string
	}{
		"nothing imports it":       {"", nil, []string{noted}},
		"only its types are used":  {`import { Run } from "./a_test.ts"; let run: Run;`, nil, []string{noted}},
		"only a script imports it": {"", files{"script.ts": `import "./a_test.ts";`}, []string{noted}},
		"only its text is used":    {`import text from "./a_test.ts" with { type: "text" }; text;`, nil, []string{noted}},
		"mod.ts is broken":         {"(", nil, []string{"mod.ts: unscannable", noted}},
		"it is imported":           {`import "./lib.ts";`, files{"lib.ts": `export * from "./a_test.ts";`}, []string{counted}},
		"it is imported later":     {`function unused() { return import("./a_" + "test.ts"); }`, nil, []string{counted}},
		"Deno keeps the import":    {`import {} from "./a_test.ts"; import { Run } from "./a_test.ts";`, nil, []string{counted}},
		"it is a worker":           {`new Worker(import.meta.resolve("./a_test.ts"));`, nil, []string{counted}},
		"it is mapped":             {`import "lib";`, files{"deno.json": `{"imports": {"lib": "./a_test.ts"}}`}, []string{counted}},
		"an import is computed":    {"import(`./${Date.now()}.ts`);", nil, []string{counted, "mod.ts: remote-import"}},
		"a test computes an import": {"", files{"b_test.ts": "import(`./${Date.now()}.ts`);"},
			[]string{noted, "b_test.ts: an import of a name chosen at run time detected in a test"}},
		"a test is broken": {"", files{"tests/b.ts": "import './gone.ts'; import './gone2.ts';"},
			[]string{noted, `tests/b.ts: unscannable code (the import "./gone.ts" names no file) detected in a test (1 more in this file)`}},
		"a test has dependencies": {"", files{
			"b.spec.ts":                    `import "vitest"; import "jsr:@std/assert"; import "./node_modules/vitest/index.js"; import "../x.ts";`,
			"node_modules/vitest/index.js": evil,
		}, []string{noted}},
	} {
		content := files{"mod.ts": manifestLine + toolsLine + executorLine + sample.entry, "a_test.ts": evil}
		maps.Copy(content, sample.more)
		result := scan(t, content)
		got := describe(result.Findings, func(f analyzer.Finding) string { return f.File + ": " + f.Rule })
		for _, note := range result.Notes {
			if note.ID == "test-file" {
				got = append(got, note.File+": "+note.Message)
			}
		}
		expect(t, name, got, sample.want...)
		if scanned := fmt.Sprint(result.ScannedFiles); strings.Count(scanned, "a_test.ts") != 1 || strings.Contains(scanned, "node_modules") {
			t.Errorf("%s: scanned %s", name, scanned)
		}
		if result.OK && (result.Score > 0 || len(result.Capabilities) > 0) || len(result.Problems) > 0 && name != "mod.ts is broken" {
			t.Errorf("%s: score %d, %v, %v", name, result.Score, result.Capabilities, result.Problems)
		}
	}
}

func TestTheHelpSaysWhyAFileCounts(t *testing.T) {
	for entry, want := range map[string][2]string{
		"":                       {"helper.ts", "If only tests use it, move it to tests/."},
		"\nimport(`${Date()}`);": {"a_test.ts", "because the import at mod.ts:5 could load any file."},
	} {
		result := scan(t, files{"mod.ts": manifestLine + toolsLine + executorLine + entry, want[0]: "eval(Date());"})
		if help := result.Findings[0].Help; !strings.Contains(help, want[1]) {
			t.Errorf("%s: %s", want[0], help)
		}
	}
}

func TestANoteOnATestShowsNoSecret(t *testing.T) {
	const password = "q8Zr2mXv7KpL4wNs"
	result := scan(t, files{
		"mod.ts":    manifestLine + toolsLine + executorLine,
		"a_test.ts": `const url = "postgres://shop:` + password + `@db.example/orders"; await import("./` + password + `");`,
	})
	if said := fmt.Sprint(result.Notes); !result.OK || !strings.Contains(said, "names no file") || strings.Contains(said, password) {
		t.Error(said)
	}
}
