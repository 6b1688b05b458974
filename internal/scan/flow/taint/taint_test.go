package taint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/flow/flowtest"
	"github.com/triggerfish/triggerfish/internal/scan/flow/taint"
)

// follow describes how the secret `key` comes to the variable `got`.
func follow(t *testing.T, code string) (way string) {
	result := flowtest.Analyze(t, flowtest.Files{"mod.ts": "const key = Deno.env.get('KEY');" + code})
	path := taint.NewGraph(result.Solution).Follow(taint.Query{Sources: result.Secrets}).To(flowtest.Cells(result, "got")[0])
	if path == nil {
		return "none"
	}
	for _, variable := range path.Variables {
		way += variable.Module.Tree.Name(variable.Node) + " "
	}
	if path.Assumed != nil {
		way += "if " + path.Assumed.That
	}
	return strings.TrimSpace(way)
}

func TestPaths(t *testing.T) {
	for code, want := range map[string]string{
		"const a = 'k=' + key; const got = a.trim();":                          "key a",
		"const o = { key, b: 1 }; const got = o.b;":                            "none",
		"const o = { key, b: 1 }; const got = JSON.stringify([o]);":            "key o",
		"const got = key.length + Number(key === 'a');":                        "none",
		"const o = { key }; const got = JSON.stringify({ ...o, key: '***' });": "none",
		"const { a, ...o } = { a: key, b: 1 }; const got = JSON.stringify(o);": "none",
		"const { b, ...o } = { a: key, b: 1 }; const got = JSON.stringify(o);": "key o",
		"const id = (x) => x; id(key); const got = id('a');":                   "none",
		"const h = new Headers(); h.set('a', key); const got = h.get('a');":    "key",
		"const got = await new Response(key).text();":                          "key if `Response` gives back what it is given",
		"const got = (await new Response(key).text()) + ((a) => a)(key);":      "key a",
		"new Response(key); const got = await new Response('a').text();":       "none",
		"const o = {}; new Response(o).body.a = key; const got = o.a;":         "key if `Response` gives back what it is given",
		"const o = {}; new Proxy({ o }, { has(t) { t.o.a = key; } }); const got = o.a;": "key if the code that is handed this " +
			"gives back what it is given",
		"const got = await (await fetch('https://a.example/' + key)).text();": "none",
	} {
		t.Run(code, func(t *testing.T) {
			if got := follow(t, code); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestABlurredSecretComesOutOfItsOwnTangleOnly(t *testing.T) {
	tangle := func(name string) string {
		return fmt.Sprintf("const %s = { all: null }; %s", name, strings.Repeat(name+".all = {};", 600))
	}
	code := tangle("a") + tangle("b") + "const o = { key }; a.all.put(o);"
	if got := follow(t, code+"const got = a.all.take();"); !strings.Contains(got, "more values than") {
		t.Errorf("from its own tangle: got %q", got)
	}
	if got := follow(t, code+"const got = b.all.take();"); got != "none" {
		t.Errorf("from another: got %q", got)
	}
}
