// node:assert does as well, but beside or below a package.json Deno cannot check its types until @types/node is installed.

const show = (value: unknown): string =>
  Deno.inspect(value, { sorted: true, depth: Infinity, iterableLimit: Infinity, strAbbreviateSize: Infinity });

/** Compares texts, numbers, arrays and plain objects, at any depth. */
export function assertEquals<T>(actual: T, expected: NoInfer<T>): void {
  if (show(actual) !== show(expected)) throw new Error(`expected ${show(expected)}, but got ${show(actual)}`);
}
