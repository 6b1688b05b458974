package analyzer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/analyzer"
)

const busyPlugin = manifestLine + toolsLine + `export const createExecutor = ({ config }) => async (_, input) => {
  const { token } = config;
  await fetch("https://api.example/v1?q=" + input.q, { headers: { token, region: config["region"] } });
  await fetch(new URL("/ping", "https://other.example:8443"));
  await fetch(input.url);
  Deno.env.get("HOME"), process.env.USER, Deno.env.get(input.name);
  await Deno.readTextFile("./data/" + "cities.json");
  await import("https://cdn.example/x.js"), await import(input.module);
  new WebSocket("wss://api.example");
};`

func TestCapabilities(t *testing.T) {
	got := describe(scan(t, files{"mod.ts": busyPlugin}).Capabilities, func(c analyzer.Capability) string {
		return fmt.Sprintf("%d %s %q %v", c.Line, c.Kind, c.Name, c.Declared)
	})
	expect(t, "capabilities", got,
		`7 host "" false`, `5 host "api.example" true`, `6 host "other.example:8443" false`,
		`8 env "" false`, `8 env "HOME" false`, `8 env "USER" false`, `9 file "./data/cities.json" false`,
		`5 config "region" false`, `4 config "token" false`, `10 import "" false`, `10 import "https://cdn.example/x.js" false`)
}

func notesOf(result *analyzer.Result) []string {
	return describe(result.Notes, func(n analyzer.Remark) string { return fmt.Sprintf("%d %s", n.Line, n.Message) })
}

func TestNotes(t *testing.T) {
	expect(t, "sandboxed", notesOf(scan(t, files{"mod.ts": busyPlugin})),
		"8 the sandbox will refuse Deno.env, or give it nothing real", "8 the sandbox will refuse process.env, or give it nothing real",
		"9 the sandbox will refuse Deno.readTextFile, or give it nothing real",
		"10 the sandbox will refuse an import of a computed name", "11 the sandbox will refuse WebSocket")
	expect(t, "trusted", notesOf(scan(t, files{"mod.ts": strings.Replace(busyPlugin, "name:", `trust: "trusted", name:`, 1)})))

	idle := scan(t, files{"mod.ts": manifestLine + toolsLine + executorLine})
	expect(t, "idle", notesOf(idle), `1 no request goes to the declared endpoint "api.example"`)
	if !idle.Loadable() {
		t.Error("a note failed the plugin")
	}
}

func TestLeakIsShownFromSettingToRequest(t *testing.T) {
	result, err := analyzer.New(analyzer.Options{}).Scan(t.Context(), "../testdata/plugins/leaky-plugin")
	if err != nil {
		t.Fatal(err)
	}
	got := describe(result.Findings[0].Flow, func(s analyzer.Step) string { return fmt.Sprintf("%s:%d %s", s.File, s.Line, s.Message) })
	expect(t, result.Findings[0].Rule, got, "mod.ts:19 a setting is read from `context.config` here", "mod.ts:19 it passes through `token`",
		"stats.ts:1 it passes through `event`", "stats.ts:2 it is sent here")
}
