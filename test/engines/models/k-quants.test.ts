import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { parseModelReference } from "../../../src/engines/models/reference.js";
import { resolveWeights } from "../../../src/engines/models/resolve.js";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { temporaryFolder, useCacheOfKernels } from "../../support/folders.js";

function checkpoint(width) {
  const [home, folder] = [useCacheOfKernels(), temporaryFolder()];
  writeCheckpoint(folder, { width });
  const resolve = (quant, options) => resolveWeights(parseModelReference(`${folder}:${quant}`), options);
  return { resolve, cached: () => readdirSync(join(home, "converted")) };
}

async function replies(weights, options) {
  const engine = await openLlamaEngine(weights, { gpu: "off", workers: 1, threads: 1, context: 256, ...options });
  const head = "the cat sat on the mat. ".repeat(4);
  const ask = (_, index) =>
    engine.complete(
      {
        prompt: { before: "", message: head + "7 x".repeat(index), after: "", prefill: "" },
        maxTokens: 4 + index,
        stop: [],
      },
      { group: `${index}`, prefixEnd: head.length },
    );
  const completions = await Promise.all(Array.from({ length: 11 }, ask)).finally(() => engine.close());
  return { texts: completions.map(({ reply }) => reply), quantisation: engine.info.quantisation };
}

test.each(["Q6_K", "Q4_K_M"])("%s is made once, and its replies do not depend on the batch", async (quant) => {
  const { resolve, cached } = checkpoint(256);
  const events = [];
  const weights = await resolve(quant.toLowerCase(), { onEvent: (event) => events.push(event) });
  expect(cached()).toEqual([basename(weights.path)]);
  expect(events.filter(({ type }) => type === "notice")).toEqual([]);
  const last = events.findLast(({ label }) => label === `Quantising to ${quant}`);
  expect(last.done).toBe(last.total);
  expect(await resolve(quant, { onEvent: ({ label }) => expect(label).not.toMatch(/^Quantising/) })).toEqual(weights);

  const alone = await replies(weights, { plain: true });
  expect(alone.quantisation).toBe(quant);
  expect(new Set(alone.texts).size).toBeGreaterThan(8);
  expect(await replies(weights, {})).toEqual(alone);
});

test("an interruption leaves nothing, and rows that do not fit the type are told", async () => {
  const { resolve, cached } = checkpoint(128);
  const stop = new AbortController();
  const onEvent = ({ label }) => label?.startsWith("Quantising") && stop.abort(new Error("stopped"));
  await expect(resolve("Q6_K", { signal: stop.signal, onEvent })).rejects.toThrow("stopped");
  expect(cached()).toEqual([]);

  const notices = [];
  await resolve("Q6_K", { onEvent: ({ message }) => message && notices.push(message) });
  expect(notices).toEqual([expect.stringMatching(/^\d+ of this model's matrices .* 256/)]);
});
