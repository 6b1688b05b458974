package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/testtools"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
)

// mendable makes plugins that use what --fix rewrites, in the ways that people write it.
type mendable struct{ *rand.Rand }

func (m mendable) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

// encoded is the base64 of any bytes, at times with the spaces, padding and strays that atob forgives or refuses.
func (m mendable) encoded() string {
	raw := make([]byte, m.IntN(9))
	limit := []int{95, 256}[m.IntN(2)]
	for i := range raw {
		raw[i] = byte(32 + m.IntN(limit))
	}
	text := base64.StdEncoding.EncodeToString(raw)
	if at := m.IntN(len(text) + 1); m.IntN(2) == 0 {
		text = text[:at] + m.pick(" ", "\n", "\t", "\f", "\v", "=", "==", "-", "_", "A", "é", "\u00A0") + text[at:]
	}
	if m.IntN(4) == 0 {
		text = strings.TrimRight(text, "=")
	}
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func (m mendable) expression() string {
	hidden := m.pick("\u200B", "\u2060", "\u202E", "\uFEFF", "\u200B\u200C")
	return strings.NewReplacer("‸", hidden, "CONSTANT", m.encoded()).Replace(m.pick(
		`atob(input)`, `globalThis.atob(input)`, `self.atob?.(input)`, `[input].map(atob)`, `({ atob }).atob.call(undefined, input)`,
		`atob(CONSTANT)`, `atob(CONSTANT).length`, "`${atob(input)}`", `typeof atob`, `((Buffer) => atob(Buffer))(input)`,
		`atob(input as string)`, `((atob) => atob(input))(String)`, `fromBuffer(input)`, `atob(null as any)`, `atob(1234 as any)`,
		`"a‸b"`, `'😀‸'.length`, "`a‸${input}`", "String.raw`a‸b`", `/a‸b/.test("a‸b")`, `"a‸b".replace(/[‸]/gu, "-")`, `1 /* a‸b */`,
		`({ "k‸": 1 })`, "\"👩\u200D🚀\""))
}

func (m mendable) plugin(name string) map[string]string {
	var cases []string
	for range 8 {
		cases = append(cases, "  (input: string) => "+m.expression()+",\n")
	}
	schema := `{ type: "object", properties: { a: { type: "string" } }, required: ["a"] }`
	code := fmt.Sprintf(`import { join } from %q;
import { atob as fromBuffer } from "node:buffer";
import { helper } from %q;
export const manifest = { name: %q, version: "1.0.0", description: "D", classification: "PUBLIC"%s };
export const toolDefinitions = [{ name: "t", description: "T"%s }];
const cases: ((input: string) => unknown)[] = [() => join("a", helper),
%s];
export const createExecutor = () => (_: string, { input }: { input: string }) => JSON.stringify(cases.map((one) => {
  try { return one(input); } catch (error) { return String(error); }
}));%s`, m.pick("path", "node:path"), m.pick("./helper", "./helper.ts"), name, m.pick("", ",", `, trust: "sandboxed"`),
		m.pick("", ", parameters: {}", ", inputSchema: "+schema), strings.Join(cases, ""), m.pick("", "\n", " // the end"))
	code = m.pick("", "\uFEFF") + strings.ReplaceAll(code, "\n", m.pick("\n", "\r\n"))
	return map[string]string{name + "/mod.ts": code, name + "/helper.ts": "export const helper = atob(\"/+8=\");\n"}
}

const runPlugins = `for (const [i, plugin] of plugins.entries()) {
  const execute = plugin.createExecutor();
  for (const input of JSON.parse(Deno.args[0])) console.log(i, JSON.stringify(input), execute("t", { input }));
}`

func TestPluginsGiveTheSameResultsInDenoAfterFix(t *testing.T) {
	const count = 40
	m, dir := mendable{rand.New(rand.NewPCG(30, 1))}, t.TempDir()
	sources, imports, lenient := map[string]string{}, "const plugins = [];\n", `"path": "node:path"`
	for i := range count {
		maps.Copy(sources, m.plugin(fmt.Sprint("p", i)))
		lenient += fmt.Sprintf(`, "./p%d/helper": "./p%[1]d/helper.ts"`, i)
		imports += fmt.Sprintf("import * as p%d from './p%[1]d/mod.ts'; plugins.push(p%[1]d);\n", i)
	}
	sources["run.js"], sources["lenient.json"] = imports+runPlugins, `{"imports": {`+lenient+"}}"
	reeftest.Write(t, dir, sources)
	inputs := make([]string, 150)
	for i := range inputs {
		inputs[i] = m.encoded()
	}
	results := func(flags ...string) []string {
		command := slices.Concat([]string{testtools.Deno(t), "run"}, flags, []string{"run.js", "[" + strings.Join(inputs, ",") + "]"})
		output, code := run(t, dir, []string{"DENO_NO_UPDATE_CHECK=1"}, command...)
		if code != 0 {
			t.Fatal(output[max(0, len(output)-2000):])
		}
		return strings.Split(output, "\n")
	}
	before := results("--import-map=lenient.json")
	first, _ := run(t, dir, nil, "triggerfish", "plugin", "scan", "--fix", ".")
	if strings.Contains(first, "[atob]") || !strings.Contains(first, fmt.Sprint(count, " plugins")) {
		t.Fatal(first)
	}
	after := results()
	if len(before) != count*len(inputs)+1 || len(after) != len(before) {
		t.Fatalf("%d results before, and %d after", len(before), len(after))
	}
	for i := range before {
		if before[i] != after[i] {
			t.Fatalf("before: %+q\n after: %+q", before[i], after[i])
		}
	}
	mended := map[string]string{}
	for name := range sources {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		mended[name] = string(content)
	}
	second, _ := run(t, dir, nil, "triggerfish", "plugin", "scan", "--fix", ".")
	for name, want := range mended {
		if content, _ := os.ReadFile(filepath.Join(dir, name)); string(content) != want || strings.Contains(second, "fixed:") {
			t.Fatalf("a second --fix changed %s:\n%s", name, second)
		}
	}
}
