import { expect, onTestFinished, test } from "vitest";
import { modelsOf } from "../../../src/run/models.js";
import { ModelSlot } from "../../../src/run/with-engine.js";
import { writeAdapter } from "../../support/adapter.js";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { temporaryFolder, useCacheOfKernels } from "../../support/folders.js";

const HEAD = "3 fa 19 gbd 07 ".repeat(6);
const REQUESTS = ["a 1", "a 12", "bcd 905 e"].map((tail) => ({
  prompt: { before: "", message: HEAD + tail, after: "", prefill: "" },
  maxTokens: 24,
  stop: [],
}));

/** Runs the models in turn, as a run does. */
async function inTurn(entries, plain) {
  const slot = new ModelSlot(undefined);
  onTestFinished(() => slot.close());
  const models = await modelsOf(entries, { gpu: "off", threads: 1, workers: 1, context: 256, plain }, {});
  const openers = [];
  for (const model of models) openers.push(await model.prepare());
  const results = [];
  let loads = 0;
  for (const open of openers) {
    const counted = Object.assign(() => open().finally(() => loads++), { reuse: open.reuse });
    await slot.use(counted, async ({ complete, usage }) => {
      const done = await Promise.all(REQUESTS.map((one) => complete(one, { group: "g", prefixEnd: HEAD.length })));
      results.push({ replies: done.map((one) => "reply" in one && one.reply), generated: usage.generatedTokens });
    });
  }
  return { results, loads };
}

test("a base is loaded once for its adapters, and each replies as it does alone in plain mode", async () => {
  useCacheOfKernels();
  const [base, first, second] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  const { tensors } = writeCheckpoint(base, { width: 256 });
  const config = { base_model_name_or_path: base };
  writeAdapter(first, tensors, { config });
  writeAdapter(second, tensors, { seed: 1, config: { ...config, r: 16 }, rankOf: () => 16 });

  const together = await inTurn([first, base, second], false);
  expect(together.loads).toBe(1);
  expect(new Set(together.results.map(({ replies }) => replies.join())).size).toBe(3);
  const alone = await Promise.all([first, base, second].map((model) => inTurn([model], true)));
  expect(together.results).toEqual(alone.flatMap(({ results }) => results));
});
