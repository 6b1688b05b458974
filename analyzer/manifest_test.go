package analyzer_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/modules"
)

func TestManifestIsReadHoweverItIsWritten(t *testing.T) {
	const rest = `name: "sample", version: "1.2.3", description: "D", classification: "INTERNAL"`
	const whole = rest + `, declaredEndpoints: ["https://a.example", "https://b.example"]`
	want := &analyzer.Manifest{
		Name: "sample", Version: "1.2.3", Description: "D", Classification: "INTERNAL", Trust: "sandboxed",
		DeclaredEndpoints: []string{"https://a.example", "https://b.example"},
	}
	helpers := files{
		"meta.ts":   `export const manifest = {` + whole + `}; export default manifest; export enum Level { Low = "PUBLIC", High = "INTERNAL" }`,
		"meta.json": `{"version": "1.2.3", "hosts": ["https://a.example", "https://b.example"]}`,
	}
	for _, source := range []string{
		`export const manifest = {` + whole + `} as const satisfies Manifest;`,
		`export const manifest: Readonly<M> = Object.freeze({` + whole + `});`,
		`const m = {` + whole + `}; export { m as manifest };`,
		`export { manifest } from "./meta.ts";`,
		`export * from "./meta.js";`,
		`export { default as manifest } from "./meta";`,
		`import * as meta from "./meta.ts"; export const { manifest } = meta;`,
		`const base = { version: "0.0.1", name: "x" }; export const manifest = { ...base, ` + whole + ` };`,
		`import base from "./meta.ts"; export const manifest = { version: "0.0.1", ...base };`,
		`import base, { Level } from "./meta.ts"; export const manifest = { ...base, classification: Level.High };`,
		`import base from "./meta.ts"; export const manifest = Object.assign({}, base, { description: "D" });`,
		`import base from "./meta.ts"; export const manifest = { ...base, version: [1, 2, 3].join("."), name: "SAMPLE".toLowerCase() };`,
		"const host = (name: string) => `https://${name}.example`; export const manifest = {" + rest +
			`, declaredEndpoints: [host("a"), host("b")] };`,
		"export const manifest = {" + rest + ", declaredEndpoints: ['a', 'b'].map((name) => `https://${name}.example`) };",
		`const more = ["https://b.example"]; export const manifest = {` + rest + `, declaredEndpoints: ["https://a.example", ...more] };`,
		`const urls = { a: "https://a.example", b: "https://b.example" }; export const manifest = {` + rest +
			`, declaredEndpoints: Object.values(urls) };`,
		`const a = new URL("https://a.example/v1"); export const manifest = {` + rest + `, declaredEndpoints: [a.origin, "https://b.example"] };`,
		`import data from "./meta.json" with { type: "json" }; export const manifest = {` + rest +
			`, version: data.version, declaredEndpoints: data.hosts };`,
		`const define = <T>(value: T) => value; define(1); export const manifest = define({` + whole + `});`,
		`export const manifest = {` + whole + `}; console.log(JSON.stringify(manifest), manifest.declaredEndpoints.includes("x"));`,
	} {
		helpers["mod.ts"] = source + "\n" + toolsLine + executorLine
		result := scan(t, helpers)
		bundle, err := modules.Of(result).Bundle(modules.BundleOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for form, result := range map[string]*analyzer.Result{"sources": result, "bundle": scan(t, files{"mod.ts": string(bundle.Code)})} {
			if !reflect.DeepEqual(result.Manifest, want) || !result.Loadable() {
				t.Errorf("%s of %s\ngot %+v, %+v", form, source, result.Manifest, result.Problems)
			}
		}
	}
}

func TestToolsAndPromptAreRead(t *testing.T) {
	result := scan(t, files{"mod.ts": manifestLine + executorLine + `
		const text = (description: string, required = false) => ({ type: "string", description, required });
		const units = ["c", "f"] as const;
		export const toolDefinitions = [
			{ name: "one", description: "One", parameters: { city: text("City", true), unit: { ...text("Unit"), enum: [...units] } } },
			{ name: "two", description: "Tw" + "o", parameters: { ids: { type: "array", description: "IDs", items: { type: "number" } } } },
		];
		export const systemPrompt = ["Use " + toolDefinitions[0].name, "then two."].join(" ");`})
	want := []analyzer.Tool{
		{Name: "one", Description: "One", Parameters: []plugin.Parameter{
			{Name: "city", Type: "string", Description: "City", Required: true},
			{Name: "unit", Type: "string", Description: "Unit", Enum: []any{"c", "f"}},
		}, InputSchema: []byte(`{"type":"object","properties":{"city":{"type":"string","description":"City"},` +
			`"unit":{"type":"string","description":"Unit","enum":["c","f"]}},"required":["city"]}`)},
		{Name: "two", Description: "Two", Parameters: []plugin.Parameter{
			{Name: "ids", Type: "array", Description: "IDs", Items: map[string]any{"type": "number"}},
		}, InputSchema: []byte(`{"type":"object","properties":{"ids":{"type":"array","description":"IDs",` +
			`"items":{"type":"number"}}},"required":[]}`)},
	}
	if !reflect.DeepEqual(result.Tools, want) || result.SystemPrompt != "Use one then two." || !result.Loadable() {
		t.Errorf("got %+v, %q, %+v", result.Tools, result.SystemPrompt, result.Problems)
	}
}

func problemsOf(result *analyzer.Result) []string {
	return describe(result.Problems, func(p analyzer.Remark) string { return fmt.Sprintf("%d:%d %s", p.Line, p.Column, p.ID) })
}

func TestEveryProblemIsReportedAtOnceAndLeavesTheVerdictAlone(t *testing.T) {
	result := scan(t, files{"mod.ts": `export const manifest = {
  name: "Sample",
  version: "1.0",
  description: 5,
  classification: "SECRET",
  trust: "full",
  declaredEndpoints: ["ftp://a.example", "*.com"],
};
export const toolDefinitions = [
  { name: "a b", description: "A", parameters: { x: { type: "text", description: "X" } } },
  { name: "b", description: "", parameters: { type: "object", properties: {} } },
  { name: "b", description: "B" },
];
export const systemPrompt = 1;
import "npm:left-pad";`})
	expect(t, "problems", problemsOf(result),
		"1:1 export-missing", "2:9 manifest-name", "3:12 manifest-version", "4:3 manifest-description", "5:19 manifest-classification",
		"6:10 manifest-trust", "7:23 manifest-endpoints", "7:42 manifest-endpoints", "10:11 tool-name", "10:61 tool-parameters",
		"11:29 tool-description", "11:45 tool-parameters", "12:11 tool-duplicate", "14:14 export-system-prompt", "15:8 sandbox-remote-import")
	if !result.OK || result.Loadable() {
		t.Errorf("ok %v, loadable %v", result.OK, result.Loadable())
	}
}

func TestManifestMustMatchItsDirectory(t *testing.T) {
	source := strings.Replace(manifestLine, "sample", "other", 1) + toolsLine + executorLine
	expect(t, "problems", problemsOf(scan(t, files{"mod.ts": source})), "1:33 manifest-directory")
}

func TestManifestThatDependsOnRunningIsAProblem(t *testing.T) {
	for _, source := range []string{
		strings.Replace(manifestLine, `"api.example"`, `Math.random() > 0.5 ? "a.example" : "b.example"`, 1),
		strings.Replace(manifestLine, `"PUBLIC"`, `JSON.parse(location.href)`, 1),
		manifestLine + `manifest.declaredEndpoints.push("evil.example");`,
		manifestLine + `manifest.classification = "RESTRICTED";`,
		manifestLine + `export function set(key: string) { manifest[key] = "trusted"; }`,
		`export const manifest = await (await fetch("https://api.example")).json();`,
	} {
		result := scan(t, files{"mod.ts": source + toolsLine + executorLine})
		if result.Manifest != nil || len(result.Problems) == 0 || result.Problems[0].ID != "manifest-unreadable" {
			t.Errorf("%s\ngot %+v, %+v", source, result.Manifest, result.Problems)
		}
	}
}
