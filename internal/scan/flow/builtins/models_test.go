package builtins_test

import (
	"testing"

	"github.com/triggerfish/triggerfish/internal/scan/flow/flowtest"
)

// Package oracle checks that the models lose nothing. These check that they add nothing.

func TestObjects(t *testing.T) {
	flowtest.Expect(t, map[string]string{
		"const got = Object.assign({ a: 'a' }, { a: 'b' }).a;":              `"b"`,
		"const got = Object.keys({ a: 1, b: 2 })[1];":                       `"b"`,
		"const got = Object.fromEntries([['a', 1], ['b', 2]]).b;":           "2",
		"const got = Object.defineProperty({}, 'a', { get: () => 'a' }).a;": `"a"`,
		"const got = Reflect.get({ a: 'a', b: 'b' }, 'b');":                 `"b"`,
		"const got = ((a, b) => b).bind(null, 'a').apply(null, ['b']);":     `"b"`,
		"const got = new Error('a', { cause: 'b' }).cause;":                 `"b"`,
		"const got = JSON.parse('{}').Deno;":                                "data",
	})
}

func TestCollections(t *testing.T) {
	flowtest.Expect(t, map[string]string{
		"const got = ['a', 'b'].map((x) => x + x)[1];":                     `"bb"`,
		"const got = ['a'].concat('b', ['c']).slice(1).join('-');":         `"b-c"`,
		"const got = new Map([['a', 1], ['b', 2]]).get('b');":              "2",
		"const [got] = new Set(['a']).values().map((x) => x + x);":         `"aa"`,
		"const got = (await Promise.all(['a', Promise.resolve('b')]))[1];": `"b"`,
		"const got = await Promise.resolve('a').then(() => 'b');":          `"b"`,
	})
}

func TestTexts(t *testing.T) {
	flowtest.Expect(t, map[string]string{
		"const got = 'lave'.split('').reverse().join('');":          `"eval"`,
		"const got = String.fromCharCode(...[104, 105]);":           `"hi"`,
		"const got = ' Ab '.trim().toLowerCase().repeat(2);":        `"abab"`,
		"const got = 'a-b-c'.replace(/-/g, '').slice(-2);":          `"bc"`,
		"const got = decodeURIComponent('%61') + String.raw`\\n`;":  `"a\n"`,
		"const got = new URL('/a', 'https://b.example/c').href;":    `"https://b.example/…"`,
		"const got = `${new URL('https://b.example/c').pathname}`;": `"…"`,
	})
}

func TestEvents(t *testing.T) {
	const emitter = "import E from 'node:events'; const e = new E(); "
	flowtest.Expect(t, map[string]string{
		emitter + "e.on('a', (got) => {}); e.emit('a', 1); e.emit('b', 2);":                                                                    "1",
		"const t = new EventTarget(); t.addEventListener('a', ({ detail: got }) => {}); t.dispatchEvent(new CustomEvent('a', { detail: 1 }));": "1",
		"addEventListener('unload', ({ target: got }) => {});":                                                                                 "globalThis",
		"setTimeout((got) => {}, 1, 'a');":                                                                                                     `"a"`,
	})
}
