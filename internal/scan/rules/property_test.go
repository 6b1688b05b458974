package rules_test

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func seeded(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	_ = flag.Set("rapid.nofailfile", "true")
	rapid.Check(t, property)
}

// aliasForms each make $to stand for what $from does. Other names that start with $to are their own.
var aliasForms = []string{
	"const $to = $from;",
	"let $to; $to = $from;",
	"let $to; $to ??= $from;",
	"const [, $to] = [0, $from];",
	"const { key: $to } = { key: $from };",
	"const { missing: $to = $from } = {};",
	"const { ...$to_rest } = { key: $from }; const $to = $to_rest.key;",
	"const $to = (0, $from);",
	"const $to = Math.random() ? $from : null;",
	"const $to = await $from;",
	"const $to = (($to_x) => $to_x)($from);",
	"const $to = ((...$to_all) => $to_all[0])($from);",
	"function $to_get() { return $from; } const $to = $to_get.call(null);",
	"const $to = (function () { return arguments[1]; }).apply(null, [0, $from]);",
	"const $to = (($to_x) => $to_x).bind(null, $from)();",
	"const $to_box = {}; $to_box.a = { b: $from }; const $to = $to_box?.['a'].b;",
	"const $to = { get key() { return $from; } }.key;",
	"const $to = Reflect.get({ key: $from }, 'k' + 'ey');",
	"const $to = Object.assign({}, { key: $from }).key;",
	"const $to = Object.create({ key: $from }).key;",
	"const $to = Object.values({ key: $from })[0];",
	"class $to_Box { #held; constructor($to_x) { this.#held = $to_x; } open() { return this.#held; } } const $to = new $to_Box($from).open();",
	"class $to_Box { static held = $from; } const $to = $to_Box.held;",
	"const $to = new Map([['key', $from]]).get('key');",
	"const [$to] = new Set([$from]);",
	"const $to_list = []; $to_list.push($from); const $to = $to_list.pop();",
	"const $to = [$from].map(($to_x) => $to_x)[0];",
	"let $to; for (const $to_x of [$from]) $to = $to_x;",
	"function* $to_each() { yield $from; } const $to = $to_each().next().value;",
	"const $to = await Promise.resolve($from).then(($to_x) => $to_x);",
	"const $to = await new Promise(($to_give) => $to_give($from));",
	"globalThis.$to_kept = $from; const $to = globalThis.$to_kept;",
	"const $to = (($to_parts, $to_x) => $to_x)`${$from}`;",
}

type subject struct{ start, use, rule string }

var subjects = []subject{
	{"Deno", "new $.Command('sh');", "subprocess"},
	{"Deno", "$.listen({});", "network-listener"},
	{"globalThis", "$.eval('1');", "eval"},
	{"self", "$['at' + 'ob']('1');", "atob"},
	{"process", "$.env.HOME;", "environment"},
	{"process.getBuiltinModule('net')", "$.connect(1);", "raw-socket"},
	{"(async () => {})", "$.constructor('1')();", "function-constructor"},
	{"Deno", "$.version;", ""},
	{"({ eval() {}, run() {} })", "$.eval('1'); $.run();", ""},
}

// drawChain returns a program that passes a subject through alias forms and files, and the rules it must fire.
func drawChain(t *rapid.T) (files map[string][]byte, want []string) { return drawChainOf(t, subjects) }

func drawChainOf(t *rapid.T, subjects []subject) (files map[string][]byte, want []string) {
	chosen := rapid.SampledFrom(subjects).Draw(t, "subject")
	files = map[string][]byte{}
	text, from := "", chosen.start
	for i, form := range rapid.SliceOfN(rapid.SampledFrom(aliasForms), 1, 10).Draw(t, "forms") {
		to := fmt.Sprintf("v%d", i)
		text += strings.NewReplacer("$to", to, "$from", from).Replace(form) + "\n"
		from = to
		if rapid.IntRange(0, 4).Draw(t, "split") == 0 {
			files[to+".ts"] = []byte(text + "export { " + to + " as default };\n")
			text = fmt.Sprintf("import %s from './%[1]s.ts';\n", to)
		}
	}
	files["mod.ts"] = []byte(text + strings.ReplaceAll(chosen.use, "$", from) + "\nexport {};\n")
	return files, strings.Fields(chosen.rule)
}

func TestAnyChainOfAliasesIsFollowed(t *testing.T) {
	seeded(t, func(r *rapid.T) {
		for range 5 {
			files, want := drawChain(r)
			if got := firedRules(scan(t, files)); !slices.Equal(got, want) {
				r.Fatalf("got %q, want %q\n%s", got, want, files)
			}
		}
	})
}

func TestRenamingLocalsChangesNothing(t *testing.T) {
	local := regexp.MustCompile(`\bv\d+(_\w+)?\b(\.ts)?`)
	seeded(t, func(r *rapid.T) {
		files, want := drawChain(r)
		// Among the new names are those of APIs that the chain does not use, and words that are keywords elsewhere.
		names := rapid.Permutation([]string{"btoa", "localStorage", "require", "Worker", "as", "type", "of", "get", "نام", "变量", "$",
			`\u0061b`}).Draw(r, "names")
		renamed := map[string]string{}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			files[name] = []byte(local.ReplaceAllStringFunc(string(files[name]), func(old string) string {
				if renamed[old] == "" && len(renamed) < len(names) && !strings.HasSuffix(old, ".ts") && !strings.HasSuffix(old, "_kept") {
					renamed[old] = names[len(renamed)]
				}
				if renamed[old] == "" {
					return old
				}
				return renamed[old]
			}))
		}
		if got := firedRules(scan(t, files)); !slices.Equal(got, want) {
			r.Fatalf("got %q, want %q\n%s", got, want, files)
		}
	})
}

func TestReformattingChangesNothing(t *testing.T) {
	// After these characters, any space or comment is allowed.
	joint := regexp.MustCompile(`[(\[,;]|= `)
	gaps := rapid.SampledFrom([]string{"", "", " ", "\t", "\n", "\n\n  ", "\u00a0", "/* eval() */", "// Deno.run()\n"})
	seeded(t, func(r *rapid.T) {
		files, want := drawChain(r)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			text := joint.ReplaceAllStringFunc(string(files[name]), func(token string) string { return token + gaps.Draw(r, "gap") })
			text = strings.ReplaceAll(text, "'", rapid.SampledFrom([]string{"'", `"`}).Draw(r, "quote"))
			files[name] = []byte(text)
		}
		if got := firedRules(scan(t, files)); !slices.Equal(got, want) {
			r.Fatalf("got %q, want %q\n%s", got, want, files)
		}
	})
}

func TestFixturesSurviveCRLFAndAByteOrderMark(t *testing.T) {
	eachFixture(t, func(t *testing.T, s sample) {
		want := s.wanted()
		for file, text := range s.files {
			if !strings.HasPrefix(string(text), "\uFEFF") {
				s.files[file] = []byte("\uFEFF" + strings.ReplaceAll(string(text), "\n", "\r\n"))
			}
		}
		expectFindings(t, s.files, want)
	})
}
