import { DocotError } from "../../errors.js";
import type { EngineOptions } from "../engine.js";
import type { NativeConfig } from "./native-config.js";
import { paddedRows, type Rows } from "./rows.js";

export interface Resources {
  gpu: boolean;
  cores: number;
  /** Free bytes where the model will run. */
  memory: number;
  weightBytes: number;
  /** Cache bytes for one token of one sequence. */
  tokenBytes: number;
  trainedContext: number;
  decodeRows: Rows;
}

export interface Settings {
  workers: number;
  threads: number;
  sequences: number;
  context: number;
}

const GIB = 2 ** 30;
// Every worker streams all the weights for each pass. That pays for small models, which spread badly over threads.
const SMALL_MODEL_BYTES = GIB;
// Each worker decodes on one of libuv's threads, and there are four unless UV_THREADPOOL_SIZE says otherwise.
const MOST_DEFAULT_WORKERS = 4;
const WORKER_OVERHEAD_BYTES = 0.25 * GIB;
const SMALLEST_DEFAULT_CONTEXT = 2048;

export function memoryNeeded({ workers, sequences, context }: Settings, resources: Resources): number {
  const cache = paddedRows(sequences, resources.decodeRows) * context * resources.tokenBytes;
  return workers * (resources.weightBytes + cache + WORKER_OVERHEAD_BYTES);
}

function defaultWorkers({ gpu, cores, weightBytes }: Resources, threads: number | undefined): number {
  if (gpu || weightBytes > SMALL_MODEL_BYTES) return 1;
  const most = Math.min(MOST_DEFAULT_WORKERS, Math.max(1, Math.floor(cores / (threads ?? 1))));
  // The most workers that leave no core unused.
  return threads ? most : ([4, 3, 2].find((workers) => workers <= most && cores % workers === 0) ?? 1);
}

/** Fills in what the user left open. It gives up workers, then sequences, then context, until the rest fits in memory. */
export function chooseSettings(options: EngineOptions, resources: Resources, config: NativeConfig): Settings {
  if (options.context !== undefined && options.context > resources.trainedContext) {
    throw new DocotError(
      `--context ${options.context} is more than the ${resources.trainedContext} tokens that the model was trained on.`,
      `Use --context ${resources.trainedContext} or less.`,
    );
  }
  const fixed = options.plain ? { ...options, workers: 1, sequences: 1 } : options;
  const settings: Settings = {
    workers: fixed.workers ?? defaultWorkers(resources, fixed.threads),
    threads: 1,
    sequences: fixed.sequences ?? config.sequences,
    context: fixed.context ?? Math.min(config.context, resources.trainedContext),
  };
  while (memoryNeeded(settings, resources) > 0.8 * resources.memory) {
    if (!fixed.workers && settings.workers > 1) settings.workers--;
    else if (!fixed.sequences && settings.sequences > resources.decodeRows.min) settings.sequences--;
    else if (!fixed.context && settings.context > SMALLEST_DEFAULT_CONTEXT) settings.context = SMALLEST_DEFAULT_CONTEXT;
    else break;
  }
  // On a GPU, layers that do not fit stay on the CPU instead.
  if (!resources.gpu && memoryNeeded(settings, resources) > resources.memory) {
    const gib = (bytes: number) => `${(bytes / GIB).toFixed(1)} GiB`;
    throw new DocotError(
      `The model needs about ${gib(memoryNeeded(settings, resources))} of memory, and ${gib(resources.memory)} is free.`,
      "Lower --workers, --sequences or --context, or use a smaller quantisation.",
    );
  }
  return { ...settings, threads: fixed.threads ?? Math.max(1, Math.floor(resources.cores / settings.workers)) };
}
