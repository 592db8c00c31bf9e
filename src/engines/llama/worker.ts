import type { Job } from "../local/messages.js";
import type { Backend } from "../local/native-config.js";
import { type Stepper, serving } from "../local/process/serve.js";
import { Batcher, type BatcherConfig } from "./batcher.js";
import { type Library, openLibrary, type Pointer } from "./binding/library.js";
import { type ContextConfig, loadModel, tensorSplit, withLog } from "./binding/load.js";
import { gpusOf, openHardware, proveKernels } from "./hardware.js";
import { inspectModel, measurePasses } from "./inspect.js";
import { checkKernels } from "./kernels/hook.js";
import { ModelRunner } from "./runner.js";
import { Vocabulary } from "./vocabulary.js";

/**
 * A worker's batcher, which starts afresh whenever jobs name another adapter. They do so only once all earlier jobs
 * have been answered.
 */
export function adapterSwitch(library: Library, model: Pointer, runner: ModelRunner, config: BatcherConfig): Stepper {
  const vocabulary = new Vocabulary(library, model);
  let batcher = new Batcher(runner, vocabulary, config);
  let current: { path: string; handle: Pointer } | undefined;
  let answeredBefore = 0;

  function switchTo(adapter: Job["adapter"]): void {
    runner.setAdapter(undefined);
    if (current) library.llama_adapter_lora_free(current.handle);
    current = undefined;
    if (adapter) {
      const handle = library.llama_adapter_lora_init(model, adapter.path);
      if (!handle) throw new Error(`llama.cpp cannot load the adapter ${adapter.path}`);
      runner.setAdapter(handle);
      current = { path: adapter.path, handle };
    }
    const isEnd = (token: number) => token === adapter?.endToken || vocabulary.isEnd(token);
    batcher = new Batcher(runner, { piece: (token) => vocabulary.piece(token), isEnd }, config);
  }

  return {
    get idle() {
      return batcher.idle;
    },
    add(jobs, answered) {
      if (jobs[0] && jobs[0].adapter?.path !== current?.path) {
        switchTo(jobs[0].adapter);
        answeredBefore = answered;
      }
      batcher.add(jobs, answered - answeredBefore);
    },
    step: () => batcher.step(),
  };
}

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

export const check = (file: string) => checkKernels(openLibrary("cpu"), file);

export const quantise = quantiseFile;

export const inspect = ({ backend, path }: ModelFile) => inspectModel(openLibrary(backend), path);

export const measure = ({ backend, path, context }: Omit<WorkerConfig, "batcher">) =>
  measurePasses(openLibrary(backend), path, context);

export const serve = serving(async ({ backend, path, context, batcher }: WorkerConfig) => {
  const library = openLibrary(backend);
  // llama.cpp would repack the weights for its own product.
  const model = loadModel(library, path, {
    n_gpu_layers: context.gpuLayers,
    tensor_split: tensorSplit(context),
    use_extra_bufts: !context.kernels?.product,
  });
  const runner = new ModelRunner(library, model, context, batcher.layout);
  const freeVram = gpusOf(library).reduce((sum, { free }) => sum + free, 0);
  return { batcher: adapterSwitch(library, model, runner, batcher), ready: { freeVram } };
});

// The pool loads a script's default export when it starts a thread.
export default open;

export type LlamaTasks = {
  open: typeof open;
  prove: typeof prove;
  check: typeof check;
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
