// The receivers and arguments that built-ins are called with.

/** An expression, and a way to evaluate it. It may use X, and `spy`, a function that records its calls. */
export interface Value {
  text: string;
  marked: boolean;
  make(marked: object, spy: unknown): unknown;
}

export async function compile(texts: string[]): Promise<Value[]> {
  const module = `export default [${texts.map((text) => `(X, spy) => (${text})`)}];`;
  const makers = (await import("data:text/javascript," + encodeURIComponent(module))).default;
  return texts.map((text, i) => ({ text, marked: /\bX\b/.test(text), make: makers[i] }));
}

const lines = (text: string) => compile(text.trim().split(/\s*\n\s*/));

/** Arguments that stand beside the marked one. */
export const fillers = await lines(`
  spy
  "a"
  0
  {}
  [0]
  1
  { value: "externref", element: "externref", initial: 1, mutable: true }
  new Set([0])
  new WritableStream({ write: spy, abort: spy })
  new TransformStream()
  class { constructor(...args) { spy.apply(this, args); } }
`);

/** Arguments that hold the marked object. */
export const shapes = await lines(`
  X
  [X]
  [["a", X]]
  { a: X }
  { a: { value: X } }
  { value: X, cause: X, detail: X, data: X, error: X, reason: X, promise: X, source: X, highWaterMark: X, size: () => X }
  { get: () => X }
  { 0: X, length: 1 }
  new Map([[X, X]])
  new Set([X])
  Object.create(X)
  Promise.resolve(X)
  () => X
  () => [X]
  () => { throw X; }
  function (give) { return give(X); }
  { toString() { throw X; } }
  { start(controller) { controller.enqueue(X); } }
  [AbortSignal.abort(X)]
  new CustomEvent("a", { detail: X })
`);

/** Receivers for borrowed methods. */
export const borrowers = await compile(["X", "{ 0: X, 1: X, length: 2 }"]);

/** Instances that hold the marked object, or that `new` with fillers does not give. */
export const instances = await lines(`
  ({})
  ({ a: X })
  ({ get a() { return X; } })
  Object.create(X)
  [0, 1]
  [X, X]
  [[X]]
  "a"
  1
  1n
  Symbol()
  /a/g
  spy
  (function (v) { return v ?? this; })
  (() => X)
  new Map([["a", X], [X, 0]])
  new Set([0])
  new Set([X])
  new WeakRef(X)
  new Uint8Array(2)
  new DataView(new ArrayBuffer(8))
  Buffer.from("a")
  Promise.resolve(0)
  Promise.resolve(X)
  Promise.reject(X)
  [0, 1].values()
  [X, X].values()
  [X].values().drop(0)
  Iterator.from({ next: () => ({ value: X, done: true }), return: () => ({ value: X }) })
  new Set([X]).values()
  new Map([[X, X]]).entries()
  "a"[Symbol.iterator]()
  "a".matchAll(/a/g)
  (function* () { yield X; })()
  (async function* () { yield X; })()
  ((g) => (g.next(), g))((function* () { try { yield yield; } catch (e) { yield e; } })())
  ((g) => (g.next(), g))((async function* () { try { yield yield; } catch (e) { yield e; } })())
  ((s) => (s.adopt(X, spy), s))(new DisposableStack())
  ((s) => (s.adopt(X, spy), s))(new AsyncDisposableStack())
  ((t) => (t.addEventListener("a", spy), t))(new EventTarget())
  ((t) => (t.addEventListener("a", spy), Object.assign(t, { a: X })))(new EventTarget())
  new AbortController().signal
  AbortSignal.abort(X)
  new CustomEvent("a", { detail: X })
  ReadableStream.from([X])
  ReadableStream.from([X]).getReader()
  ReadableStream.from([X]).values()
  new ReadableStream({ cancel: spy })
  new ReadableStream({ cancel: spy }).getReader()
  new ReadableStream({ type: "bytes", cancel: spy }).getReader({ mode: "byob" })
  new WritableStream({ write: spy, abort: spy })
  new WritableStream({ write: spy, abort: spy }).getWriter()
  ((c) => (new ReadableStream({ start(v) { c = v; } }), c))()
  ((c) => (new WritableStream({ start(v) { c = v; } }), c))()
  ((c) => (new TransformStream({ start(v) { c = v; } }), c))()
  new MessageChannel().port1
  new URL("https://api.example")
  new Request("https://api.example")
  new Headers().entries()
  new WebAssembly.Table({ element: "externref", initial: 1 }, X)
  new WebAssembly.Global({ value: "externref", mutable: true }, X)
  new Intl.Segmenter().segment("a")
  Temporal.Instant.fromEpochMilliseconds(0)
  Temporal.PlainDate.from("2000-01-01")
  Temporal.PlainDateTime.from("2000-01-01")
  Temporal.ZonedDateTime.from("2000-01-01[UTC]")
  crypto
  crypto.subtle
  performance
  navigator.locks
`);
