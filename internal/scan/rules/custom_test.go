package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/triggerfish/triggerfish/analyzer"
	"github.com/triggerfish/triggerfish/internal/policy"
	checked "github.com/triggerfish/triggerfish/internal/scan/rules"
	"github.com/triggerfish/triggerfish/internal/testtools/reeftest"
	"github.com/triggerfish/triggerfish/rules"
)

func scannerUnder(t *testing.T, text string) *analyzer.Scanner {
	t.Helper()
	operator, err := policy.Parse("policy.yaml", "policy.yaml", []byte(text))
	reeftest.Must(t, err)
	return analyzer.New(analyzer.Options{Policy: (*analyzer.Policy)(operator)})
}

func scanWith(t *testing.T, scanner *analyzer.Scanner, files map[string][]byte) *analyzer.Result {
	t.Helper()
	result, err := scanner.ScanFiles(t.Context(), "sample", files)
	reeftest.Must(t, err)
	return result
}

const apiRules = `rules:
- {id: console, api: "console.*"}
- {id: cube, api: Math.cbrt}
- {id: hash, api: "node:crypto.createHash"}
- {id: agent, api: navigator.userAgent}
- {id: gpu, api: navigator.gpu.requestAdapter}
- {id: socket, api: globalThis.WebSocket}
- {id: timer, api: "node:timers.setInterval"}
- {id: zlib, api: "node:zlib"}
- {id: exit, api: Deno.exit}
- {id: aws, api: "process.env.AWS_*"}
- {id: json, api: JSON.parse}
- {id: encrypt, api: crypto.subtle.encrypt}
`

func TestAnAPIRuleFollowsAnyChainOfAliases(t *testing.T) {
	scanner := scannerUnder(t, apiRules)
	custom := []subject{
		{"console", "$.log(1);", "console"},
		{"console.error", "$(1);", "console"},
		{"globalThis", "$['cons' + 'ole'].profile();", "console"},
		{"Math", "$.cbrt(8);", "cube"},
		{"Math", "$.floor(1);", ""},
		{"process.getBuiltinModule('crypto')", "$.createHash('md5');", "hash"},
		{"process.getBuiltinModule('crypto')", "$.randomUUID();", ""},
		{"navigator", "$.userAgent.length;", "agent"},
		{"navigator.gpu", "$.requestAdapter();", "gpu"},
		{"self", "new $.WebSocket(x);", "socket"},
		{"Deno", "$.exit(1);", "exit"},
		{"crypto", "$.subtle.encrypt(); $.subtle.digest();", "encrypt"},
		{"({ log() {}, cbrt() {}, console: { log() {} } })", "$.log(); $.cbrt(); $.console.log();", ""},
	}
	seeded(t, func(r *rapid.T) {
		for range 8 {
			files, want := drawChainOf(r, slices.Concat(custom, subjects))
			if got := firedRules(scanWith(t, scanner, files)); !slices.Equal(got, want) {
				r.Fatalf("got %q, want %q\n%s", got, want, files)
			}
		}
	})
}

func TestAPIRules(t *testing.T) {
	scanner := scannerUnder(t, apiRules)
	for _, s := range parseFixture([]byte(`-- apis.each --
import { log } from "node:console"; log(1); // want console
import out from "node:console"; out.warn(1); // want console
import { createHash as h } from "crypto"; h("md5"); // want hash
import * as c from "node:crypto"; c.default.createHash("md5"); // want hash
import { setInterval as every } from "node:timers"; every(() => {}); // want timer
setInterval(() => {}); // want timer
await import("node:" + "zlib"); // want zlib
export const f = (level) => console[level]("a"); // want console
export const f = (name) => Math[name](); // want cube?
new Proxy(console, {}).log(1); // want console
new WritableStream(console).sink.log(1); // want console?
new Proxy(globalThis, {}).navigator.gpu.requestAdapter(); // want gpu
const { log } = { ...console }; // want console
Object.create(Math).cbrt(8); // want cube
[1].forEach(console.log); // want console
process.env.AWS_KEY; // want aws environment
process.env.HOME; // want environment
const console = { log() {} }; console.log(1); export {};
export const f = (console, Math) => console.log(Math.cbrt(8));
if (typeof WebSocket === "undefined" || !console.log) throw 1;
console.toString(); Math.max(1); JSON.stringify(navigator.language); "console.log(1)";
`)) {
		if got := labelsOf(scanWith(t, scanner, s.files).Findings, s.wanted()); !slices.Equal(got, s.wanted()) {
			t.Errorf("got %q for %s", got, s.files["mod.ts"])
		}
	}
}

// Every way in which the fixtures spell an API of a built-in rule is found by a policy's rule against that API,
// and seeking APIs changes no finding of a built-in rule.
func TestAnAPIRuleFindsWhatABuiltInOneDoes(t *testing.T) {
	apis := map[string]string{"eval()": "eval", "atob()": "atob", "localStorage": "", "Deno.Command": "", "Deno.env": "",
		"process.env": "", "Deno.serve": "", "node:child_process": "", "node:net.connect": ""}
	text := apiRules
	for i, holder := range strings.Fields("Object Array Reflect Promise Function Symbol Map Date String Buffer URL Proxy Error Intl " +
		"performance node:util node:events") {
		text += fmt.Sprintf("- {id: holder-%d, api: %s.*}\n", i, holder)
	}
	for seen, api := range apis {
		if api == "" {
			api = seen
		}
		text += fmt.Sprintf("- {id: twin-%x, api: %q}\n", seen, api)
	}
	scanner := scannerUnder(t, text)
	eachFixtureWhere(t, func(s sample) bool { return !pinsPackages(s.files) }, func(t *testing.T, s sample) {
		var builtIn, twins, twinned []string
		for _, f := range scanWith(t, scanner, s.files).Findings {
			place := fmt.Sprint(f.Location, f.Message)
			seen, _, _ := strings.Cut(f.Message, " detected")
			_, isTwinned := apis[seen]
			if _, isBuiltIn := rules.Lookup(f.Rule); isBuiltIn {
				builtIn = append(builtIn, place)
			}
			if strings.HasPrefix(f.Rule, "twin-") && isTwinned {
				twins = append(twins, place)
			} else if isTwinned {
				twinned = append(twinned, place)
			}
		}
		slices.Sort(twins)
		if !slices.Equal(twins, slices.Sorted(slices.Values(twinned))) {
			t.Errorf("the policy's rules found %q, and the built-in ones %q", twins, twinned)
		}
		var alone []string
		for _, f := range scan(t, s.files).Findings {
			alone = append(alone, fmt.Sprint(f.Location, f.Message))
		}
		if !slices.Equal(builtIn, alone) {
			t.Errorf("the built-in rules found %q with the policy, and %q without", builtIn, alone)
		}
	})
}

func TestTextRules(t *testing.T) {
	scanner := scannerUnder(t, `rules: [{id: name, text: '(?i)project kestrel\b'}, {id: todo, text: '(?m)TODO$'}, {id: bird, text: 隼}, `+
		`{id: cafe, text: "cafe\u0301|한"}]`)
	for _, s := range parseFixture([]byte(`-- texts.each --
export const a = "For Project Kestrel."; // want name
/* project KESTREL */ // want name
export const a = "project \u006bestrel"; // want name
const b = "kest"; export const a = ` + "`project ${b}rel`" + `; // want name
export const 隼 = 1; // want bird
/* café */ // want cafe
/* cafe⟦301⟧ */ // want cafe
/* ⟦1112⟧⟦1161⟧⟦11AB⟧ */ // want cafe
export const a = "project kestrels, TODO later";
-- lines/mod.ts --
import a from "./a.json" with { type: "json" }; /* project kestrel */ // want name
// project kestrel // want name
-- lines/a.json --
{"a": 1}
`)) {
		findings := scanWith(t, scanner, s.files).Findings
		if got := labelsOf(findings, s.wanted()); !slices.Equal(got, s.wanted()) || len(findings) != len(got) {
			t.Errorf("got %+v for %s", findings, s.files["mod.ts"])
		}
	}
	if got := labelsOf(scanWith(t, scanner, map[string][]byte{"mod.ts": []byte("\r\n// TODO\r\n// TODO\r\n")}).Findings, nil); len(got) != 2 {
		t.Errorf("with CRLF, got %q", got)
	}
}

// Without their limits, either search would outlast the test's own timeout.
func TestATextRuleCannotHang(t *testing.T) {
	files := map[string][]byte{"mod.ts": []byte("// " + strings.Repeat("a", 1<<16) + "!")}
	if result := scanWith(t, scannerUnder(t, `rules: [{id: a, text: '(a+)+$'}, {id: b, text: '(a|aa)*b'}]`), files); len(result.Findings) > 0 {
		t.Errorf("got %+v", result.Findings)
	}

	defer func(patience time.Duration) { *checked.SearchPatience = patience }(*checked.SearchPatience)
	*checked.SearchPatience = 10 * time.Millisecond
	files["mod.ts"] = []byte("// " + strings.Repeat("a", 15<<20))
	_, err := scannerUnder(t, "rules: [{id: slow, text: '"+strings.Repeat(".{1000}", 19)+"b'}]").ScanFiles(t.Context(), "sample", files)
	reeftest.WantError(t, err, "the policy's rule slow did not finish")
	if !policy.Failed(err) {
		t.Error("it is not the policy's error, so an audit would take it for a problem of the plugin's")
	}
}
