/** Runs programs, and returns the indexes of those that give back the marked object. */
export async function confirm(programs: ((marked: object) => Promise<[unknown]>)[]) {
  const confirmed: number[] = [];
  for (const [index, program] of programs.entries()) {
    const marked = {};
    const { promise: timeout, resolve } = Promise.withResolvers<[]>();
    const timer = setTimeout(resolve, 250, []);
    const [got] = await Promise.race([program(marked).catch(() => []), timeout]);
    clearTimeout(timer);
    if (got === marked) confirmed.push(index);
  }
  return confirmed;
}
