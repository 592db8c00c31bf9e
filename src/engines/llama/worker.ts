// The tasks of a llama.cpp process. `open` comes first, and nothing else runs beside `open`, `inspect` or `measure`.
import type { Backend } from "../local/native-config.js";
import { serving } from "../local/process/serve.js";
import { adapterSwitch } from "./adapter-switch.js";
import type { BatcherConfig } from "./batcher.js";
import { openLibrary } from "./binding/library.js";
import { type ContextConfig, loadModel } from "./binding/load.js";
import { gpusOf, openHardware, proveKernels } from "./hardware.js";
import { computeBytes, inspectModel } from "./inspect.js";
import { quantiseFile } from "./quantise-file.js";
import { ModelRunner } from "./runner.js";

interface ModelFile {
  backend: Backend;
  path: string;
}

export interface WorkerConfig extends ModelFile {
  context: ContextConfig;
  batcher: BatcherConfig;
}

export const open = openHardware;

export const prove = proveKernels;

export const quantise = quantiseFile;

export const inspect = ({ backend, path }: ModelFile) => inspectModel(openLibrary(backend), path);

export const measure = ({ backend, path, context }: Omit<WorkerConfig, "batcher">) =>
  computeBytes(openLibrary(backend), path, context);

export const serve = serving(async ({ backend, path, context, batcher }: WorkerConfig) => {
  const library = openLibrary(backend);
  const model = loadModel(library, path, { n_gpu_layers: context.gpuLayers });
  const runner = new ModelRunner(library, model, context, batcher.layout);
  const freeVram = gpusOf(library).reduce((sum, { free }) => sum + free, 0);
  return { batcher: adapterSwitch(library, model, runner, batcher), ready: { freeVram } };
});

// The pool loads a script's default export when it starts a thread.
export default open;

export type LlamaTasks = {
  open: typeof open;
  prove: typeof prove;
  quantise: typeof quantise;
  inspect: typeof inspect;
  measure: typeof measure;
  serve: typeof serve;
};
