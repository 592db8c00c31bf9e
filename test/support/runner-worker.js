// llama.cpp's tasks, and one that shows what the engine keeps to itself.
import { openLibrary } from "../../dist/engines/llama/binding/library.js";
import { loadModel, withLog } from "../../dist/engines/llama/binding/load.js";
import { ModelRunner } from "../../dist/engines/llama/runner.js";

export * from "../../dist/engines/llama/worker.js";
export { default } from "../../dist/engines/llama/worker.js";

/** What the runner gives for one token of each sequence, and the GPU memory that llama.cpp then holds for passes. */
export function onePass({ backend, path, context }) {
  const library = openLibrary(backend);
  return withLog(library, (log) => {
    const model = loadModel(library, path, { n_gpu_layers: context.gpuLayers });
    const layout = { shared: false, keepsOrder: false, cells: context.cells, ids: context.sequenceIds };
    const run = (_, sequence) => ({ sequence, start: 0, tokens: [sequence], logits: true, feeds: {} });
    const runner = new ModelRunner(library, model, context, layout);
    const outputs = runner.run({ changes: [], runs: Array.from({ length: layout.ids }, run) });
    const sizes = [...log.text.matchAll(/Vulkan0 compute buffer size = +([\d.]+) MiB/g)].map(([, mib]) => Number(mib));
    return { outputs: outputs.map(Object.keys), computeBytes: Math.max(...sizes) * 2 ** 20 };
  });
}
