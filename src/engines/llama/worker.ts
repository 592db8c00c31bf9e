import type { Backend } from "../local/native-config.js";
import { serving } from "../local/process/serve.js";
import { adapterSwitch } from "./adapter-switch.js";
import type { BatcherConfig } from "./batcher.js";
import { openLibrary } from "./binding/library.js";
import { type ContextConfig, loadModel, withLog } from "./binding/load.js";
import { gpusOf, openHardware, proveKernels } from "./hardware.js";
import { computeBytes, inspectModel } from "./inspect.js";
import { ModelRunner } from "./runner.js";

// The tasks of a llama.cpp process. `open` comes first, and nothing else runs beside `open`, `inspect` or `measure`.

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

interface Quantisation {
  source: string;
  target: string;
  /** A `llama_ftype`. */
  fileType: number;
  threads: number;
}

/** Gives the number of matrices whose shape does not allow the type, and which were given another. */
export function quantiseFile({ source, target, fileType, threads }: Quantisation): number {
  const library = openLibrary("cpu");
  return withLog(library, (log) => {
    const params = { ...library.llama_model_quantize_default_params(), ftype: fileType, nthread: threads };
    if (library.llama_model_quantize(source, target, params) !== 0) throw new Error(log.firstError ?? "it failed");
    return Number(/(\d+) of \d+ tensor\(s\) required fallback/.exec(log.text)?.[1] ?? 0);
  });
}
