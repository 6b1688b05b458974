// Runs a script's work, and prints its answer as the last line. It exits even if a program left a port open.
export async function main(work: () => Promise<unknown>) {
  // Programs throw and reject freely, also from callbacks that nothing awaits.
  for (const type of ["error", "unhandledrejection"]) addEventListener(type, (event) => event.preventDefault());
  try {
    let bytes = new TextEncoder().encode("\n" + JSON.stringify(await work()));
    while (bytes.length > 0) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
    Deno.exit(0);
  } catch (error) {
    console.error(error);
    Deno.exit(1);
  }
}
