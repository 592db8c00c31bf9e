import { DocotError, OutOfMemory } from "../../base/errors.js";
import { chatFrame } from "../chat-frame.js";
import type { ChatTemplate, EngineOptions } from "../engine.js";
import type { NativeConfig } from "./native-config.js";
import { USE_LESS_MEMORY } from "./process/failure.js";

export interface Resources {
  gpu: boolean;
  cores: number;
  /** Free bytes where the model will run. */
  memory: number;
  weightBytes: number;
  /** Cache bytes for one token of one sequence. */
  tokenBytes: number;
  trainedContext: number;
  /** What `replyRoom` gives for the model. */
  replyRoom?: number;
  /** A small model gets a further worker for about this many cores. Default 1. */
  threadsPerWorker?: number;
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
// The stock contexts leave room for a reply of this length.
const USUAL_REPLY_TOKENS = 1024;
const SHORTEST_PROMPT_TOKENS = 128;
const USABLE_SHARE = 0.8;
const DEFAULT_SEQUENCES = 8;

export const memoryNeeded = ({ workers, sequences, context }: Settings, resources: Resources) =>
  workers * (resources.weightBytes + sequences * context * resources.tokenBytes + WORKER_OVERHEAD_BYTES);

/** What each worker may take for its weights and cache. */
export const spareMemory = (memory: number, workers: number) =>
  (USABLE_SHARE * memory) / workers - WORKER_OVERHEAD_BYTES;

export function requireMemory(workers: number, bytesEach: number, memory: number): void {
  const needed = workers * (bytesEach + WORKER_OVERHEAD_BYTES);
  if (needed <= memory) return;
  const gib = (bytes: number) => `${(bytes / GIB).toFixed(1)} GiB`;
  throw new OutOfMemory(`The model needs about ${gib(needed)} of memory, and ${gib(memory)} is free.`, USE_LESS_MEMORY);
}

function defaultWorkers({ gpu, cores, weightBytes, threadsPerWorker = 1 }: Resources, threads?: number): number {
  // A user who limits threads means to limit cores.
  if (gpu || threads || weightBytes > SMALL_MODEL_BYTES) return 1;
  const most = Math.min(MOST_DEFAULT_WORKERS, Math.floor(cores / threadsPerWorker));
  // The most workers that leave no core unused.
  return [4, 3, 2].find((workers) => workers <= most && cores % workers === 0) ?? 1;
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

/** The context that the model should get, and the least that want of memory may lower it to. */
export function contextRange(options: EngineOptions, resources: Resources, config: NativeConfig) {
  const { trainedContext, replyRoom = 0 } = resources;
  const fixed = fixedBy(options).context;
  if (fixed !== undefined && fixed > trainedContext) {
    throw new DocotError(
      `--context ${fixed} is more than the ${trainedContext} tokens that the model was trained on.`,
      `Use --context ${trainedContext} or less.`,
    );
  }
  const extra = Math.max(replyRoom, options.chainTokens ?? 0);
  const usual = fixed ?? Math.min(config.context + extra, trainedContext);
  if (replyRoom > 0 && replyRoom + SHORTEST_PROMPT_TOKENS > usual) {
    const mayRaise = replyRoom + SHORTEST_PROMPT_TOKENS <= trainedContext;
    const limit = mayRaise ? `--context is ${usual}` : `the model was trained on only ${trainedContext}`;
    throw new DocotError(
      `A reply may take ${replyRoom} tokens after its prompt, but ${limit}. The longest reasoning would be lost.`,
      `${mayRaise ? "Leave out --context, or give" : "Give"} --max-tokens ${Math.floor(usual / 2)} or less.`,
    );
  }
  return { usual, least: fixed ?? Math.min(usual, SMALLEST_DEFAULT_CONTEXT + extra) };
}

/**
 * Fills in what the user left open. On a CPU it gives up workers, then sequences, then room for prompts, until the rest
 * fits in memory.
 */
export function chooseSettings(options: EngineOptions, resources: Resources, config: NativeConfig): Settings {
  const fixed = fixedBy(options);
  const context = contextRange(options, resources, config);
  const configured = configuredPair(fixed, config);
  const threads = fixed.threads ?? configured.threads;
  const settings: Settings = {
    workers: fixed.workers ?? configured.workers ?? defaultWorkers(resources, threads),
    threads: 1,
    sequences: fixed.sequences ?? config.sequences ?? DEFAULT_SEQUENCES,
    context: context.usual,
  };
  while (!resources.gpu && memoryNeeded(settings, resources) > USABLE_SHARE * resources.memory) {
    if (!fixed.workers && settings.workers > 1) settings.workers--;
    else if (!fixed.sequences && settings.sequences > 1) settings.sequences--;
    else if (settings.context > context.least) settings.context = context.least;
    else break;
  }
  const cacheBytes = settings.sequences * settings.context * resources.tokenBytes;
  if (!resources.gpu) requireMemory(settings.workers, resources.weightBytes + cacheBytes, resources.memory);
  return { ...settings, threads: threads ?? Math.max(1, Math.floor(resources.cores / settings.workers)) };
}

function thinks(template: Pick<ChatTemplate, "source"> | null, options: EngineOptions): boolean {
  try {
    return Boolean(chatFrame({ template: template && { bos: "", eos: "", ...template } }, "", options).thinking);
  } catch {
    // The run reports a template that fails, with the model's name.
    return false;
  }
}

/** The longest reply, if the default context must grow by it: that of a thinking model, or an unusually long one. */
export function replyRoom(template: Pick<ChatTemplate, "source"> | null, options: EngineOptions): number {
  const { thinkingTokens = 0, maxTokens = 0 } = options;
  if (thinkingTokens > 0 && thinks(template, options)) return thinkingTokens;
  return maxTokens > USUAL_REPLY_TOKENS ? maxTokens : 0;
}
