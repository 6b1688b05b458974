package analyzer_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/triggerfish/triggerfish/analyzer"
)

const exportLines = manifestLine + toolsLine + executorLine

// fixed returns a plugin's files after their safe fixes, and checks that a second round finds nothing to do.
func fixed(t *testing.T, content files) files {
	t.Helper()
	dir, scanner, after := filepath.Join(t.TempDir(), "sample"), analyzer.New(analyzer.Options{}), files{}
	save := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		after[name] = text
	}
	for name, text := range content {
		save(name, text)
	}
	edited, err := scanner.Fix(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range edited {
		save(file.Name, string(file.After))
	}
	if again, err := scanner.Fix(t.Context(), dir); err != nil || again != nil {
		t.Fatalf("a second round gave %+v, %v", again, err)
	}
	return after
}

var decoder = regexp.MustCompile(`(?s)\n+/\*\* Decodes base64.*\n}\n`)

func TestSafeFixesOfCode(t *testing.T) {
	const same = ""
	for _, c := range [][2]string{
		{`const f = (s) => atob(s) + atob(s);`, `const f = (s) => decodeBase64(s) + decodeBase64(s);+decoder`},
		{`const f = (s) => globalThis.atob(s);`, `const f = (s) => decodeBase64(s);+decoder`},
		{`const f = (s) => s.map(atob);`, `const f = (s) => s.map(decodeBase64);+decoder`},
		{`export const o = { atob };`, `export const o = { atob: decodeBase64 };+decoder`},
		{`const decodeBase64 = (s) => atob(s);`, `const decodeBase64 = (s) => decodeBase64_2(s);+decoder`},
		{`const a = atob("aGk="), b = atob('aGk');`, `const a = "hi", b = "hi";`},
		{`const a = atob("/w==");`, `const a = decodeBase64("/w==");+decoder`},
		{`const a = atob("aGk==");`, `const a = decodeBase64("aGk==");+decoder`},
		{"import { atob } from \"node:buffer\";\nconst f = (s) => atob(s);", `const f = (s) => decodeBase64(s);+decoder`},
		{`import { atob as a, btoa } from "node:buffer"; a(btoa("x"));`, `import { btoa } from "node:buffer"; decodeBase64(btoa("x"));+decoder`},
		{`export { atob } from "node:buffer";`, same},
		{`import { atob } from "node:buffer"; export { atob };`, same},
		{`const f = (s) => window.atob(s);`, same},
		{`const f = (s) => globalThis["at" + "ob"](s);`, same},
		{`const self = globalThis; const f = (s) => self.atob(s);`, same},
		{`globalThis.atob ??= (s) => s;`, same},
		{`const f = () => { atob = null; delete globalThis.atob; };`, same},

		{"const a = 1; // one\u200Btwo", "const a = 1; // onetwo"},
		{"const a =\u200B 1;", "const a = 1;"},
		{"const\u200Ba = 1;", same},
		{"const a = \"x\u200By\";", `const a = "x\u200By";`},
		{"const a = `x\u202Ey`;", "const a = `x\\u202Ey`;"},
		{"const a = /[\u200B]/g;", `const a = /[\u200B]/g;`},
		{"const a = /\\\u200B/;", same},
		{"const a = String.raw`x\u200By`;", same},
		{"// \U000E0072\U000E0075\U000E006E\U000E0020\U000E0069\U000E0074", same},
		{"const a = \"\U0001F468\u200D\U0001F469\";", "const a = \"\U0001F468\\u200D\U0001F469\";"},

		{`import { join } from "path"; import * as p from 'path'; join(p.sep);`,
			`import { join } from "node:path"; import * as p from 'node:path'; join(p.sep);`},
		{`import "./lib";`, `import "./lib.ts";`},
		{`import "./dir";`, `import "./dir/index.ts";`},
		{`const f = () => fetch("https://other.example/");`, same},
	} {
		before := files{"mod.ts": exportLines + c[0], "lib.ts": "export {};", "dir/index.ts": "export {};"}
		got := decoder.ReplaceAllString(strings.TrimPrefix(fixed(t, before)["mod.ts"], exportLines), "+decoder")
		if c[1] == same {
			c[1] = c[0]
		}
		if got != c[1] {
			t.Errorf("%+q\n got %+q\nwant %+q", c[0], got, c[1])
		}
	}
}

func TestSafeFixesOfTools(t *testing.T) {
	const same, city = "", `{ type: "object", properties: { city: { type: "string", description: "C" } }, required: ["city"] }`
	const parameters = "parameters: {\n  city: { type: \"string\", description: \"C\", required: true },\n}"
	for _, c := range [][2]string{
		{`{ name: "t", description: "T" }`, `{ name: "t", description: "T", parameters: {} }`},
		{"{\n    name: \"t\",\n    description: \"T\",\n  }", "{\n    name: \"t\",\n    description: \"T\",\n    parameters: {},\n  }"},
		{"{\n  name: \"t\", description: \"T\" // last\n}", "{\n  parameters: {},\n  name: \"t\", description: \"T\" // last\n}"},
		{`{ ...{ name: "t" }, description: "T" }`, `{ parameters: {}, ...{ name: "t" }, description: "T" }`},
		{`{ name: "t", description: "T", inputSchema: ` + city + ` }`, `{ name: "t", description: "T", ` + parameters + ` }`},
		{`{ name: "t", description: "T", input_schema: ` + city + ` }`, `{ name: "t", description: "T", ` + parameters + ` }`},
		{`{ name: "t", description: "T", parameters: ` + city + ` }`, `{ name: "t", description: "T", ` + parameters + ` }`},
		{`{ name: "t", description: "T", inputSchema: { type: "object", oneOf: [{ required: ["a"] }] } }`, same},
		{`{ name: "t", description: "T", inputSchema: { type: "object", required: ["absent"] } }`, same},
		{`{ name: "t", description: "T", inputSchema: { type: "object" /* why */ } }`, same},
		{`{ name: "t", description: "T", inputSchema: { type: "object" }, read: (t) => t.inputSchema }`, same},
		{`((name) => ({ name, description: "T", inputSchema: { type: "object" } }))("t")`, same},
		{"{ name: \"t\", description: \"Tell\u200Bme\", parameters: {} }", same},
	} {
		head := manifestLine + executorLine + "export const toolDefinitions = ["
		got := strings.TrimSuffix(strings.TrimPrefix(fixed(t, files{"mod.ts": head + c[0] + "];"})["mod.ts"], head), "];")
		if c[1] == same {
			c[1] = c[0]
		}
		if got != c[1] {
			t.Errorf("%+q\n got %+q\nwant %+q", c[0], got, c[1])
		}
	}
}

func TestAManifestGetsTheFieldsThatTheAgentRequires(t *testing.T) {
	const short = `{ "name": "sample", "version": "1.0.0", "description": "D", "classification": "PUBLIC" }`
	for _, before := range []files{
		{"mod.ts": "export const manifest = " + short + ";\n" + toolsLine + executorLine},
		{"mod.ts": `export { default as manifest } from "./m.json" with { type: "json" };` + toolsLine + executorLine, "m.json": short},
	} {
		was, is := scan(t, before), scan(t, fixed(t, before))
		if len(was.Notes) == 0 || len(is.Notes) > 0 || !is.Loadable() ||
			is.Manifest.Trust != "sandboxed" || len(is.Manifest.DeclaredEndpoints) > 0 {
			t.Errorf("%v: the notes were %+v, and are %+v", before, was.Notes, is.Notes)
		}
	}
}

func TestOfferedFixes(t *testing.T) {
	const request = `export const f = () => fetch("https://other.example/a");`
	for code, want := range map[string][]string{
		exportLines + request: {`undeclared-endpoint unsafe 1:158 ", \"https://other.example\""`},
		strings.Replace(exportLines, `"sample"`, `"other"`, 1): {`manifest-directory unsafe 1:34 "sample"`},
		exportLines + "export const a = \"x\u200By\";":         {`invisible-unicode safe 4:20 "\\u200B"`, `invisible-unicode unsafe 4:20 ""`},
	} {
		var got []string
		add := func(id string, fixes []analyzer.Fix) {
			for _, fix := range fixes {
				edit, safety := fix.Edits[0], map[bool]string{true: "safe", false: "unsafe"}[fix.Safe]
				got = append(got, fmt.Sprintf("%s %s %d:%d %q", id, safety, edit.Line, edit.Column, edit.Text))
			}
		}
		result := scan(t, files{"mod.ts": code})
		for _, finding := range result.Findings {
			add(finding.Rule, finding.Fixes)
		}
		for _, problem := range result.Problems {
			add(problem.ID, problem.Fixes)
		}
		expect(t, code, got, want...)
	}
}

func TestFixedAtobFiresOnlyBase64(t *testing.T) {
	for _, name := range []string{"a.ts", "a.js", "a.mjs", "a.tsx"} {
		code := "const Buffer = 1;\nexport const f = (s) => JSON.parse(atob(s));\n"
		result := scan(t, fixed(t, files{"mod.ts": exportLines + `export * from "./` + name + `";`, name: code}))
		expect(t, name, describe(result.Findings, func(f analyzer.Finding) string { return f.Rule }), "base64")
	}
}

func TestAFixKeepsEncodingAndLineEndings(t *testing.T) {
	before := exportLines + "// 日本語 😀\nexport const f = (s) => \"😀\" + atob(s);\n"
	after := fixed(t, files{"mod.ts": before})["mod.ts"]
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	for name, saved := range map[string]func(string) string{
		"BOM":      func(text string) string { return "\uFEFF" + text },
		"CRLF":     func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":       func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
	} {
		if got := fixed(t, files{"mod.ts": saved(before)})["mod.ts"]; got != saved(after) || after == before {
			t.Errorf("%s: got %+q", name, got)
		}
	}
}

func TestFixesLeaveAloneWhatIsNotTheAuthorsCode(t *testing.T) {
	before := files{
		"mod.ts":                  exportLines + `import "./node_modules/p/index.js"; import t from "./t.ts" with { type: "text" }; t.length;`,
		"node_modules/p/index.js": "export const f = (s) => atob(s);", "t.ts": "export const f = (s) => atob(s);",
		"a_test.ts": "export const f = (s) => atob(s);",
	}
	if after := fixed(t, before); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("got %v", after)
	}
}

func TestFixesGoPastTheLimitOnFindings(t *testing.T) {
	after := fixed(t, files{"mod.ts": exportLines + strings.Repeat("((s) => atob(s))();\n", 250)})["mod.ts"]
	if strings.Contains(after, "atob") || strings.Count(after, "function decodeBase64") != 1 {
		t.Errorf("got %s", after)
	}
}

// Each further round of --fix is a whole scan.
func TestOneScanOffersTheFixesOfEveryFile(t *testing.T) {
	const count = 150
	content := files{"mod.ts": `import "./m0";` + exportLines, fmt.Sprintf("m%d.ts", count): ""}
	for i := range count {
		content[fmt.Sprintf("m%d.ts", i)] = fmt.Sprintf(`import "./m%d";`, i+1)
	}
	notes := slices.DeleteFunc(scan(t, content).Notes, func(note analyzer.Remark) bool {
		return len(note.Fixes) == 0 || !strings.Contains(note.Message, "cannot resolve")
	})
	if len(notes) != count+1 {
		t.Errorf("%d of %d imports have a fix", len(notes), count+1)
	}
}

func TestNoFixShowsASecret(t *testing.T) {
	token := "ghp_" + "Zk3v9QwX7pL2mN8rT4yB6cD1eF5gH0jK9aSd"
	tool := `{ name: "t", description: "T", inputSchema: { type: "object", properties: { k: { type: "string", default: "` + token + `" } } } }`
	result := scan(t, files{"mod.ts": manifestLine + executorLine + "export const toolDefinitions = [" + tool + "];"})
	if len(result.Problems) != 1 || slices.ContainsFunc(result.Problems, func(p analyzer.Remark) bool { return len(p.Fixes) > 0 }) {
		t.Errorf("got %+v", result.Problems)
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(token))
	after := fixed(t, files{"mod.ts": exportLines + `export const key = atob("` + encoded + `");`})["mod.ts"]
	if !strings.Contains(after, `decodeBase64("`+encoded) {
		t.Errorf("got %s", after)
	}
}
