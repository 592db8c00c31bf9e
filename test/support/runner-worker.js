// llama.cpp's tasks, and some that show what the engine keeps to itself.
import koffi from "koffi";
import { openLibrary } from "../../dist/engines/llama/binding/library.js";
import { loadModel, withLog } from "../../dist/engines/llama/binding/load.js";
import { DeviceRows, pickingBytes } from "../../dist/engines/llama/device/rows.js";
import { ModelRunner } from "../../dist/engines/llama/runner.js";
import { pickTokens } from "../../dist/engines/local/picking.js";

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
    const outputs = runner.run({ changes: [], runs: Array.from({ length: layout.ids }, run) }, (_, row) => ({ row }));
    const sizes = [...log.text.matchAll(/Vulkan0 compute buffer size = +([\d.]+) MiB/g)].map(([, mib]) => Number(mib));
    return { outputs, fetchedBytes: runner.device.rows.fetchedBytes, computeBytes: Math.max(...sizes) * 2 ** 20 };
  });
}

/** Picks from these rows of logits on the first GPU, or on ggml's CPU backend. */
export function pickOnDevice({ backend, logits, wants }) {
  const library = openLibrary(backend);
  const [tokens, rows] = [logits[0].length, logits.length];
  const device = library.ggml_backend_dev_get(0);
  const context = library.ggml_init({ mem_size: 2 ** 12, mem_buffer: null, no_alloc: true });
  const tensor = library.ggml_new_tensor_4d(context, 0, tokens, rows, 1, 1);
  const buffer = library.ggml_backend_alloc_ctx_tensors(context, library.ggml_backend_dev_init(device, null));
  for (const [row, values] of logits.entries())
    library.ggml_backend_tensor_set(tensor, values, row * values.byteLength, values.byteLength);
  const onDevice = new DeviceRows(library, wants.length);
  const picks = pickTokens(onDevice.of({ buffer, data: koffi.decode(tensor, 248, "void *"), tokens, rows }), wants);
  // More would mean that a row was fetched, since the device lacks an operation.
  if (onDevice.fetchedBytes > 400 * wants.length + 8 * rows) throw new Error("the logits left the device");
  if (onDevice.heldBytes > pickingBytes(wants.length, tokens) + 256) throw new Error("it outgrew its memory");
  return picks;
}
