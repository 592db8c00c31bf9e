import { openLibrary } from "../../src/engines/llama/binding/library.js";
import { loadModel } from "../../src/engines/llama/binding/load.js";
import { openHardware } from "../../src/engines/llama/hardware.js";
import { ModelRunner } from "../../src/engines/llama/runner.js";

const LAYOUT = { shared: false, keepsOrder: false, cells: 256, ids: 1 };
const CONTEXT = { ...LAYOUT, sequenceIds: 1, batchSize: 256, threads: 1, gpuLayers: 0, flashAttention: false };
let hardware;

/** What llama.cpp predicts after the tokens, by token id. */
export function lastLogits(path, tokens, adapterPath = "") {
  hardware ??= openHardware("cpu");
  const library = openLibrary(hardware.backend);
  const model = loadModel(library, path, { n_gpu_layers: 0 });
  const runner = new ModelRunner(library, model, { ...CONTEXT, cacheType: "F16" }, LAYOUT);
  if (adapterPath) runner.setAdapter(library.llama_adapter_lora_init(model, adapterPath));
  const run = (part) => runner.evaluate({ changes: [], runs: [{ sequence: 0, ...part }] });
  run({ start: 0, tokens: tokens.slice(0, -1) });
  const [row] = run({ start: tokens.length - 1, tokens: tokens.slice(-1), logits: true });
  return Array.from(runner.logitsOf(row));
}

/** The largest difference, in standard deviations of the expected values. */
export function relativeError(values, expected) {
  const mean = (list) => list.reduce((sum, value) => sum + value, 0) / list.length;
  const centre = mean(expected);
  const deviation = Math.sqrt(mean(expected.map((value) => (value - centre) ** 2)));
  return expected.reduce((most, value, index) => Math.max(most, Math.abs(value - values[index])), 0) / deviation;
}
