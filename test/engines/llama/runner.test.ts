import { expect, test } from "vitest";
import { openLibrary } from "../../../src/engines/llama/binding/library.js";
import { loadModel } from "../../../src/engines/llama/binding/load.js";
import { openHardware } from "../../../src/engines/llama/hardware.js";
import { ModelRunner } from "../../../src/engines/llama/runner.js";
import { greedy } from "../../../src/engines/local/logits.js";
import { tinyModel } from "../../support/tiny-model.js";

const weights = tinyModel();

// With no GPU, llama.cpp runs the same samplers on its CPU backend.
test("a runner that picks tokens on the device gives logits once they are needed", () => {
  openHardware("cpu");
  const library = openLibrary("cpu");
  const model = loadModel(library, weights.path, { n_gpu_layers: 0 });
  const context = { shared: true, cells: 256, sequenceIds: 3, batchSize: 8, threads: 1, gpuLayers: 1 };
  const layout = { shared: true, keepsOrder: false, cells: 256, ids: 2 };
  const runner = new ModelRunner(library, model, { ...context, flashAttention: true, cacheType: "F16" }, layout);
  const pass = (sequence) => ({ changes: [], runs: [{ sequence, start: 0, tokens: [40], logits: true, feeds: {} }] });
  const [{ token }] = runner.run(pass(0));
  const [{ logits }] = runner.run(pass(1), true);
  expect(greedy(logits)).toBe(token);
  expect(logits.every(Number.isFinite)).toBe(true);
});
