package lower_test

import (
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/flow/flowtest"
)

func TestExpressions(t *testing.T) {
	flowtest.Expect(t, map[string]string{
		"const a = 'a', n = 1; const got = `${a}-${n + 1}`;":                                             `"a-2"`,
		"const o = { a: 'a' }; const got = o.a ?? 'b';":                                                  `"a"`,
		"const o = { a: 'a' }; const got = o.b ?? 'b';":                                                  `"b"`,
		"const o = { a: '' }; const got = o.a || 'b';":                                                   `"" "b"`,
		"const { a: got = 'b' } = { a: 'a' };":                                                           `"a"`,
		"const [, got] = ['a', 'b'];":                                                                    `"b"`,
		"const { a, ...rest } = { a: 'a', b: 'b' }; const got = rest.a ?? rest.b;":                       `"b"`,
		"let got; try { throw 'a'; } catch (e) { got = e; }":                                             `"a" data`,
		"const o = { get a() { return this.b; }, b: 'b' }; const got = o.a;":                             `"b"`,
		"const got = ((strings, value) => strings[1] + value)`a${1}b`;":                                  `"b1"`,
		"const to = {}, from = { a: 1, b: 2 }; for (const k in from) to[k] = from[k]; const got = to.b;": "2",
	})
}

func TestFunctions(t *testing.T) {
	flowtest.Expect(t, map[string]string{
		"const id = (x) => x; id('a'); const got = id('b');":                                                     `"b"`,
		"const keep = (x) => () => x; keep('a'); const got = keep('b')();":                                       `"b"`,
		"const got = ((...all) => all[1])('a', ...['b', 'c']);":                                                  `"b"`,
		"const f = (n, x) => (n ? f(n - 1, x) : x); const got = f(3, 'a');":                                      `"a"`,
		"const got = await (async () => 'a')();":                                                                 `"a"`,
		"function* g() { yield* ['a']; } const [got] = g();":                                                     `"a"`,
		"export function f(got) {}":                                                                              "unknown",
		"function helper(got) {} export function f() { helper('a'); }":                                           `"a"`,
		"const f = (x) => { if (typeof x === 'string') return 0; const got = x; }; f(Math.random() ? 'a' : {});": "object",
		"export const createExecutor = () => (_name, got) => {};":                                                "data",
	})
}

func TestClasses(t *testing.T) {
	flowtest.Expect(t, map[string]string{
		"class A { constructor(x) { this.x = x; } } new A('a'); const got = new A('b').x;":                               `"b"`,
		"class A { m() { return 'a'; } } class B extends A { m() { return super.m() + 'b'; } } const got = new B().m();": `"ab"`,
		"class A { #x = 'a'; static of(o) { return o.#x; } } const got = A.of(new A());":                                 `"a"`,
		"class A { x = 'a'; m() { return this.x ?? 'b'; } } const got = new A().m();":                                    `"a"`,
	})
}

func TestModules(t *testing.T) {
	for code, want := range map[string]string{
		`import { a } from "./all.ts"; const got = a;`:               `"a"`,
		`import b from "./b.cjs"; const got = b.b;`:                  `"b"`,
		`const got = (await import("./" + "a.ts")).a;`:               `"a"`,
		`import got from "./c.txt" with { type: "text" }; got;`:      `"c"`,
		`import { x } from "https://a.example/x.ts"; const got = x;`: "mixer",
		`import { env } from "node:process"; const got = env;`:       "process.env",
	} {
		t.Run(code, func(t *testing.T) {
			result := flowtest.Analyze(t, flowtest.Files{
				"mod.ts": code, "a.ts": `export const a = "a";`, "all.ts": `export * from "./a.ts";`, "b.cjs": `exports.b = "b";`, "c.txt": "c",
			})
			if got := flowtest.Describe(result.Solution, flowtest.Cells(result, "got")...); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
