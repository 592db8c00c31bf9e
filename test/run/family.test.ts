import { expect, test } from "vitest";
import { compareRuns } from "../../src/analysis/compare/compare.js";
import { comparisonText } from "../../src/report/formats.js";
import { modelsOf } from "../../src/run/models.js";
import { temporaryFolder } from "../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

test("a family runs its three stages in order, one loaded at a time, and they are compared", async () => {
  const stages = await modelsOf(["mistral-7b:f16"], {}, {});
  expect(stages.map(({ source }) => source)).toEqual([
    "hf:mistralai/Mistral-7B-v0.1:F16",
    "hf:HuggingFaceH4/mistral-7b-sft-beta:F16",
    "hf:HuggingFaceH4/zephyr-7b-beta:F16",
  ]);

  const events = [];
  const scripted = ["isolated", "full-connection", "causal-chain"].map((structure, index) => ({
    ...stages[index],
    prepare: async () => async () => {
      const engine = await (await scriptedModel(structure, scriptFor(ANSWERERS[structure])).prepare())();
      events.push(`load ${index}`);
      return { ...engine, close: async () => void events.push(`unload ${index}`) };
    },
  }));
  const out = temporaryFolder();
  await runScripted(scripted, { items: 140, out });
  expect(events).toEqual(["load 0", "unload 0", "load 1", "unload 1", "load 2", "unload 2"]);
  expect(comparisonText(compareRuns([out]))).toMatch(
    /base:F16 .* isolated.*\n.*sft:F16 .* full-connection.*\n.*dpo:F16 .* causal-chain/,
  );
});
