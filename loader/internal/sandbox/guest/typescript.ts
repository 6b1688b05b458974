// The program that runs one TypeScript snippet.

import { serve, settle } from "./channel.ts";
import { confine } from "./confine.ts";
import { importBundle } from "./module.ts";
import { createSdk, type Sdk, type Verdicts } from "./sdk.ts";

serve({
  async run({ code, verdicts }: { code: string; verdicts: Verdicts }): Promise<void> {
    confine();
    const snippet = await importBundle<{ default(sdk: Sdk): Promise<void> }>(code, true);
    await snippet.default(createSdk(verdicts, JSON.parse));
    await settle();
  },
});
