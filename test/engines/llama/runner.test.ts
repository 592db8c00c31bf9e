import { describe, expect, test } from "vitest";
import { openLibrary } from "../../../src/engines/llama/binding/library.js";
import { loadModel } from "../../../src/engines/llama/binding/load.js";
import { openHardware } from "../../../src/engines/llama/hardware.js";
import { ModelRunner } from "../../../src/engines/llama/runner.js";
import { pickOnDevice } from "../../support/runner-worker.js";
import { tinyModel } from "../../support/tiny-model.js";
import { pickingContract } from "../picking-contract.js";

const weights = tinyModel();

openHardware("cpu");

// With no GPU, the same graphs run on ggml's CPU backend.
describe("on a device", () => pickingContract((logits, wants) => pickOnDevice({ backend: "cpu", logits, wants })));

test.each([true, false])(
  "with shared: %s, a device picks what the host would, whatever the order of the rows",
  (shared) => {
    const library = openLibrary("cpu");
    const model = loadModel(library, weights.path, { n_gpu_layers: 0 });
    const context = { shared, cells: 1024, sequenceIds: 4, batchSize: 8, threads: 1, flashAttention: true };
    const layout = { shared, keepsOrder: false, cells: 1024, ids: 4 };
    const wants = [{}, { scored: 9 }, { sampling: { temperature: 1, topP: 0.9, seed: 1 } }, undefined];
    const picksWith = (gpuLayers) => {
      const runner = new ModelRunner(library, model, { ...context, cacheType: "F16", gpuLayers }, layout);
      return [0, 1, 2, 3].map((start) => {
        const runs = (shared && start > 1 ? [2, 3, 0, 1] : [0, 1, 2, 3]).map((sequence) => {
          const feeds = start > 0 ? wants[(sequence + Math.floor(start / 3)) % 4] : undefined;
          return { sequence, start, tokens: [40 + sequence + start], logits: Boolean(feeds), feeds };
        });
        const picks = runner.run({ changes: [], runs }, (want, row) => ({ ...want, row, position: start }));
        return picks.map((pick) => pick && [pick.token, pick.logprob?.toFixed(3)]);
      });
    };
    expect(picksWith(1)).toEqual(picksWith(0));
  },
);
