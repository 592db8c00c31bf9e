import { DocotError, OutOfMemory } from "../../base/errors.js";
import type { EngineOptions } from "../engine.js";
import type { NativeConfig } from "./native-config.js";
import { paddedRows, type Rows } from "./rows.js";
import { USE_LESS_MEMORY } from "./start-failure.js";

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
export const SMALL_MODEL_BYTES = GIB;
const MOST_DEFAULT_WORKERS = 4;
const WORKER_OVERHEAD_BYTES = 0.25 * GIB;
const SMALLEST_DEFAULT_CONTEXT = 2048;

export function memoryNeeded({ workers, sequences, context }: Settings, resources: Resources): number {
  const cache = paddedRows(sequences, resources.decodeRows) * context * resources.tokenBytes;
  return workers * (resources.weightBytes + cache + WORKER_OVERHEAD_BYTES);
}

type Outline = Pick<Resources, "gpu" | "cores" | "weightBytes">;

function defaultWorkers({ gpu, cores, weightBytes }: Outline, threads: number | undefined): number {
  if (gpu || weightBytes > SMALL_MODEL_BYTES) return 1;
  const most = Math.min(MOST_DEFAULT_WORKERS, Math.max(1, Math.floor(cores / (threads ?? 1))));
  // The most workers that leave no core unused.
  return threads ? most : ([4, 3, 2].find((workers) => workers <= most && cores % workers === 0) ?? 1);
}

/** A config's workers and threads were chosen as a pair, so one is dropped when the user changes the other. */
function configuredPair(fixed: Partial<Settings>, { workers, threads }: NativeConfig): Partial<Settings> {
  const changed = (mine?: number, theirs?: number) => mine !== undefined && theirs !== undefined && mine !== theirs;
  return changed(fixed.workers, workers) || changed(fixed.threads, threads) ? {} : { workers, threads };
}

function fixedBy({ tuning = {}, plain, ...flags }: EngineOptions): Partial<Settings> {
  return {
    workers: plain ? 1 : (flags.workers ?? tuning.workers),
    threads: flags.threads ?? tuning.threads,
    sequences: plain ? 1 : (flags.sequences ?? tuning.sequences),
    context: flags.context ?? tuning.context,
  };
}

/** A guess that needs nothing to be loaded, so that the workers can start meanwhile. */
export function likelyWorkers(options: EngineOptions, outline: Outline): number {
  const { workers, threads } = fixedBy(options);
  return Math.min(workers ?? defaultWorkers(outline, threads), Math.max(2, outline.cores));
}

/** Fills in what the user left open. It gives up workers, then sequences, then context, until the rest fits in memory. */
export function chooseSettings(options: EngineOptions, resources: Resources, config: NativeConfig): Settings {
  const fixed = fixedBy(options);
  if (fixed.context !== undefined && fixed.context > resources.trainedContext) {
    throw new DocotError(
      `--context ${fixed.context} is more than the ${resources.trainedContext} tokens that the model was trained on.`,
      `Use --context ${resources.trainedContext} or less.`,
    );
  }
  const configured = configuredPair(fixed, config);
  const threads = fixed.threads ?? configured.threads;
  const settings: Settings = {
    workers: fixed.workers ?? configured.workers ?? defaultWorkers(resources, threads),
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
    throw new OutOfMemory(
      `The model needs about ${gib(memoryNeeded(settings, resources))} of memory, and ${gib(resources.memory)} is free.`,
      USE_LESS_MEMORY,
    );
  }
  return { ...settings, threads: threads ?? Math.max(1, Math.floor(resources.cores / settings.workers)) };
}
