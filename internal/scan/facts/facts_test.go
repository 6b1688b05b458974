package facts_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/flow/flowtest"
)

func gather(t *testing.T, files flowtest.Files) *facts.Plugin {
	t.Helper()
	plugin, err := facts.Gather(t.Context(), flowtest.Load(t, files), flow.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return plugin
}

func TestAFactKnowsItsFunctionAndWhenThatRuns(t *testing.T) {
	p := gather(t, flowtest.Files{
		"mod.ts": `import { both, never } from "./a.ts"; Deno.uid(); both();
			export const createExecutor = () => async () => { both(); await import("./late.ts"); return String({ toString: () => Deno.gid() }); };
			export const unused = () => never();`,
		"a.ts":     `export function both() { Deno.cwd(); } export function never() { Deno.hostname(); }`,
		"late.ts":  "Deno.loadavg();",
		"alone.ts": "Deno.osRelease();",
	})
	phases, functions := map[string]flow.Phase{}, map[string]string{}
	for _, reference := range facts.Pick(p.AllUses, func(use facts.Use) bool { return use.Kind == facts.Named && use.Rule() != "" }) {
		phases[reference.API] |= p.Phase(reference.Place)
		if function := reference.Function(); function.Module != nil {
			functions[reference.API] = function.Module.Tree.Text(function.Node)
		}
	}
	want := map[string]flow.Phase{
		"Deno.uid": flow.OnImport, "Deno.cwd": flow.OnImport | flow.InExecutor, "Deno.gid": flow.InExecutor, "Deno.loadavg": flow.InExecutor,
		"Deno.hostname": 0, "Deno.osRelease": 0,
	}
	if fmt.Sprint(phases) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", phases, want)
	}
	if !strings.HasPrefix(functions["Deno.cwd"], "function both") || functions["Deno.uid"] != "" {
		t.Errorf("the functions are %q", functions)
	}
}

func TestHosts(t *testing.T) {
	for code, want := range map[string]string{
		"fetch('https://a.example/' + x)":                                   "a.example",
		"fetch(new Request(new URL(x, 'http://a.example:81')))":             "http://a.example:81",
		"fetch(`https://${x}.a.example/`)":                                  "*.a.example",
		"fetch(`https://${x}/`)":                                            "?",
		"fetch(`https://${['v1'][0]}/`)":                                    "?",
		"fetch(`https://${x ? 'a.example' : {}}/`)":                         "?",
		"fetch({ base: 'https://a.example' }.base ?? 'https://b.example')":  "a.example",
		"new WebSocketStream('wss://a.example')":                            "a.example",
		"Deno.openKv('https://a.example/db'), Deno.openKv('local.db')":      "a.example",
		"Deno.createHttpClient({ proxy: { url: 'socks5://a.example:9' } })": "http://a.example:9",
		"require('https').get({ host: 'a.example', port: 8443 })":           "a.example:8443",
		"fetch('data:,a')":                                                  "",
	} {
		t.Run(code, func(t *testing.T) {
			var hosts []string
			for _, request := range gather(t, flowtest.Files{"mod.ts": "export const f = (x) => (" + code + ");"}).DirectRequests {
				if request.Endpoint == nil {
					hosts = append(hosts, "?")
				} else {
					hosts = append(hosts, request.Endpoint.String())
				}
			}
			if got := strings.Join(slices.Compact(hosts), " "); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestATextKnowsItsFile(t *testing.T) {
	p := gather(t, flowtest.Files{"mod.ts": `export { prompt as systemPrompt } from "./a.ts";`, "a.ts": `export const prompt = "Be brief.";`})
	if texts, _ := p.FindModelTexts(anywhere); len(texts) != 1 || texts[0].Module.Name != "a.ts" || texts[0].Value != "Be brief." {
		t.Errorf("got %+v", texts)
	}
}

func TestAnAnalysisThatOutgrowsItsMemoryIsAFault(t *testing.T) {
	program := flowtest.Load(t, flowtest.Files{"mod.ts": strings.Repeat("[{}].map((x) => x);", 1000)})
	p, err := facts.Gather(t.Context(), program, flow.Options{MaxSize: 1 << 18})
	if err != nil || len(p.Unread) != 1 || !strings.Contains(p.Unread[0].Reason, "MiB") {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestACancelledAnalysisIsAnError(t *testing.T) {
	program := flowtest.Load(t, flowtest.Files{"mod.ts": "Deno.run();"})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := facts.Gather(ctx, program, flow.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMoreTextThanAModelCanReadIsAFault(t *testing.T) {
	for size, want := range map[int]int{3 << 20: 0, 5 << 20: 1} {
		p := gather(t, flowtest.Files{"mod.ts": `export const systemPrompt = "` + strings.Repeat("a", size) + `";`})
		if _, faults := p.FindModelTexts(anywhere); len(faults) != want {
			t.Errorf("%d bytes: got %v", size, faults)
		}
	}
}

func anywhere(facts.Site) bool { return true }
