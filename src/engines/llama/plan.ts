import { availableCores, availableMemory } from "../../base/machine.js";
import type { EngineOptions, Facts } from "../engine.js";
import { chooseConfig, ownConfig } from "../local/choose-config.js";
import type { Variant } from "../local/native-config.js";
import { chooseSettings, contextRange, type Resources, replyRoom, SMALL_MODEL_BYTES } from "../local/settings.js";
import type { BatcherConfig } from "./batcher.js";
import type { ContextConfig } from "./binding/load.js";
import { type CacheDemand, MOST_SEQUENCE_IDS, sizeCache, wholeBlocks } from "./budget.js";
import type { Hardware } from "./hardware.js";
import type { ModelFacts } from "./inspect.js";
import { REVISION } from "./kernels/compile.js";
import { paddedRows, shapesFor } from "./scheduler/shapes.js";

/** A LoRA adapter as a GGUF, with the chat template and end token that it was trained with, if it has its own. */
export interface Adapter {
  path: string;
  sha256: string;
  bytes: number;
  templateSource?: string;
  endToken?: number;
}

export interface Weights {
  path: string;
  sha256: string;
  adapter?: Adapter;
  /** The size of the largest adapter that may be put on these weights while they are loaded. */
  adapterBytes?: number;
}

export const ENGINE = "llama.cpp";

const kinds = (names: string[]) => [...new Set(names)].sort().join(", ");

/** Whether a run folder was made on the same kinds of GPU, however many there were of each. */
export const recordedOn = (gpus: string[], { recorded }: EngineOptions) =>
  typeof recorded?.device === "string" && kinds(recorded.device.split(", ")) === kinds(gpus.join(", ").split(", "));

/** What chooses the kernels: the CPU's instruction sets, or the kinds of GPU. */
function deviceOf({ backend, cpuFeatures, gpus }: Hardware): string {
  return backend === "cpu" ? cpuFeatures : kinds(gpus);
}

// A prompt and its reply stop this far short of the context, which leaves room for most padding.
const RESERVED_POSITIONS = 8;
const CACHE_BYTES_PER_F16 = { F16: 1, F32: 2, Q8_0: 17 / 32 };
// Every worker evaluates the demonstrations for itself, so a second pays only once a pass has this many threads.
const THREADS_PER_SMALL_MODEL = 8;

export interface Planning {
  model: ModelFacts;
  weights: Weights;
  options: EngineOptions;
  /** The build of docot's own kernels that has passed its check, if one is to be used. */
  build?: { variant: Variant; file: string };
  /** The GPU cannot keep a sequence to its own cells of a shared cache. */
  attendsToAll?: boolean;
}

// These have no sinks, soft caps or ALiBi, which llama.cpp's interface does not tell of.
const PLAIN_ATTENTION = ["llama", "mistral3", "olmo2", "qwen2", "qwen3", "smollm3"];
const PRODUCT_TYPES = ["Q8_0", "Q4_K", "Q6_K"];
const HEAD_SIZES = [64, 128, 256];

/** The config, and which operations docot's own kernels could take under it. */
export function configFor(hardware: Hardware, planning: Planning, notices: string[] = []) {
  const { model, weights, options, attendsToAll } = planning;
  const { backend } = hardware;
  const { canRewind, matrixTypes, architecture = "", headSize = 0 } = model;
  const target = { weightsSha256: weights.sha256, engine: ENGINE, backend, device: deviceOf(hardware) };
  // The tiled kernel speeds up attention, which is little of a large model's work, but replies cannot serve prompts.
  const automatic = { flashAttention: canRewind, tiledPrefill: model.weightBytes <= SMALL_MODEL_BYTES };
  const config = chooseConfig(target, options, (notice) => notices.push(notice), automatic);
  // Only flash attention lets a sequence attend to its own cells alone.
  const mayShare = config.flashAttention && canRewind && !attendsToAll;
  const isPlain = PLAIN_ATTENTION.includes(architecture) && HEAD_SIZES.includes(headSize) && !model.slidingWindow;
  const quantised = matrixTypes.filter((type) => type !== "F32");
  const covered = {
    product: !model.experts && quantised.length > 0 && quantised.every((type) => PRODUCT_TYPES.includes(type)),
    attention: mayShare && isPlain && config.cacheType === "F16",
  };
  return { config, mayShare, covered };
}

type Configured = ReturnType<typeof configFor>;

/** Which kernels run, and the shapes of pass that they allow. */
function kernelsFor(
  hardware: Hardware,
  planning: Planning,
  configured: Configured,
  shared: boolean,
  notices: string[],
) {
  const { model, options, build } = planning;
  const { canRewind, matrixTypes } = model;
  const gpu = hardware.backend !== "cpu";
  const { config, covered } = configured;
  const { flashAttention, batchSize } = config;
  const own = build && { file: build.file, ...covered };
  const given = { ...ownConfig(options), ...options.tuning };
  if (shared && given.minCopyTokens !== undefined)
    notices.push('The setting "minCopyTokens" has no effect here: sequences share one KV cache, so nothing is copied.');
  if (own?.attention && typeof given.tiledPrefill === "boolean")
    notices.push('The setting "tiledPrefill" has no effect here: it needs "kernels": "llama.cpp" in a native config.');
  const canTile = !gpu && !own?.attention && flashAttention && canRewind && config.cacheType !== "Q8_0";
  const tiledPrefill = canTile && config.tiledPrefill;
  const owned = { ownProduct: own?.product ?? false, ownAttention: own?.attention ?? false };
  const shapes = shapesFor({
    ...{ gpu, arch: process.arch, cpuFeatures: hardware.cpuFeatures, matrixTypes },
    ...{ flashAttention, canRewind, batchSize, shared, tiledPrefill, ...owned },
  });
  // Trial keys hold the folder's own spelling, which may name each GPU.
  const device = gpu && recordedOn(hardware.gpus, options) ? String(options.recorded?.device) : deviceOf(hardware);
  const numerics: Facts = {
    ...(canTile && !tiledPrefill && { tiledPrefill }),
    ...(build && { kernels: build.variant, kernelsRevision: REVISION, ...owned }),
  };
  const only = !own?.attention ? " (matrix product only)" : own.product ? "" : " (attention only)";
  const kernels = build ? build.variant + only : ENGINE;
  return { shapes, own, kernels, device, numerics, tiledPrefill: canTile ? tiledPrefill : undefined };
}

/** What memory allows a worker. */
export interface Allowance {
  /** The cache is as large as this, up to what is wanted, but never smaller than one context. */
  cacheBytes: number;
  /** The context may be lowered to what those bytes hold. */
  mayShorten?: boolean;
  gpuLayers?: number;
  batchSize?: number;
  ids?: number;
}

/** What does not depend on the memory for a cache: the config, workers, threads, and the context that is wanted. */
function settle(hardware: Hardware, processes: number, planning: Planning) {
  const { model, options } = planning;
  const gpu = hardware.backend !== "cpu";
  const notices: string[] = [];
  const configured = configFor(hardware, planning, notices);
  const { config, mayShare } = configured;
  const cores = Math.min(availableCores(), hardware.mathCores);
  const room = replyRoom(model.templateSource ? { source: model.templateSource } : null, options);
  const resources: Resources = {
    gpu,
    cores: Math.max(1, Math.floor(cores / processes)),
    threadsPerWorker: THREADS_PER_SMALL_MODEL,
    memory: availableMemory(),
    weightBytes: model.weightBytes,
    tokenBytes: model.tokenBytes * CACHE_BYTES_PER_F16[config.cacheType],
    trainedContext: model.trainedContext ?? config.context + room,
    replyRoom: room,
  };
  const contexts = contextRange(options, resources, config);
  const slides = model.slidingWindow > 0 && model.slidingWindow < contexts.usual;
  // On a CPU, where a window begins would then decide how attention rounds, and compacting would lose cells.
  const shared = mayShare && (gpu || !slides);
  const kernels = kernelsFor(hardware, planning, configured, shared, notices);
  const tokenBytes = resources.tokenBytes * (shared ? 1 : kernels.shapes.decode.min);
  // Workers and context are settled for one sequence, and then the cache takes what is left.
  const settings = chooseSettings({ ...options, sequences: 1 }, { ...resources, tokenBytes }, config);
  const allThreads = processes * settings.workers * settings.threads;
  if (allThreads > Math.max(cores, processes))
    notices.push(`${allThreads} threads on ${cores} cores will be very slow. Lower --workers or --threads.`);
  return { gpu, config, shared, slides, kernels, settings, contexts, tokenBytes: resources.tokenBytes, notices };
}

/** Makes plans for each of `processes` on such hardware. It prints nothing, so it can be used to try out a device. */
export function plannerFor(hardware: Hardware, processes: number, planning: Planning) {
  const { model, options } = planning;
  const settled = settle(hardware, processes, planning);
  const { gpu, config, shared, settings, contexts, tokenBytes } = settled;
  const { shapes, own, ...kernels } = settled.kernels;
  const { flashAttention, cacheType, minCopyTokens } = config;
  const { workers, threads } = settings;
  const fixedSequences = options.plain ? 1 : (options.sequences ?? options.tuning?.sequences);
  const reuse = model.canRewind && !options.plain;
  const window = shared && settled.slides && reuse ? model.slidingWindow : undefined;
  const idsEach = window ? 2 : 1;
  const keepsOrder = shared && !gpu;
  const padding = Math.max(0, shapes.prefill.min - RESERVED_POSITIONS) + (shared ? shapes.decode.min - 1 : 0);
  // What the user or the profiler insists on is not lowered to fit.
  const isFixed = options.tuning?.cacheTokens !== undefined || (!shared && fixedSequences !== undefined);

  function contextIn(cacheBytes: number): number {
    const bytes = cacheBytes / (shared ? 1 : (fixedSequences ?? 1)) - model.stateBytes;
    return Math.min(settings.context, Math.max(contexts.least, wholeBlocks(bytes / tokenBytes || 0, Math.floor)));
  }

  function within({ cacheBytes, mayShorten, gpuLayers = 0, ...most }: Allowance) {
    const context = mayShorten ? contextIn(cacheBytes) : settings.context;
    // On a CPU, one id holds the dropped cells.
    const allIds = MOST_SEQUENCE_IDS / idsEach - Number(keepsOrder);
    const demand: CacheDemand = {
      ...{ gpu, shared, reuse, tokenBytes, stateBytes: model.stateBytes, decodeRows: shapes.decode },
      costlyIds: hardware.backend === "metal" && gpuLayers > 0,
      context: context + padding,
      sequences: fixedSequences ?? config.sequences,
      mostIds: Math.min(allIds, Math.max(most.ids ?? allIds, fixedSequences ?? 0)),
      cells: config.cacheTokens,
    };
    const { cells, ids, sequences, ...cache } = sizeCache(demand, isFixed ? Infinity : cacheBytes);
    const layout = { shared, keepsOrder, cells, ids, ...(window && { window }) };
    const mostRows = options.tuning?.batchSize ?? Math.min(config.batchSize, most.batchSize ?? Infinity);
    const batchSize = Math.max(mostRows, shapes.prefill.min);
    const prefill = { ...shapes.prefill, max: Math.min(shapes.prefill.max, batchSize) };
    const room = context - RESERVED_POSITIONS;
    const batcher: BatcherConfig = {
      ...{ layout, sequences, batchSize, reuse, minCopyTokens, room },
      shapes: { ...shapes, prefill },
    };
    const sequenceIds = ids * idsEach + Number(keepsOrder);
    const llamaContext: ContextConfig = {
      ...{ shared, cells, sequenceIds, threads, gpuLayers, flashAttention, cacheType },
      kernels: own,
      batchSize: Math.max(batchSize, paddedRows(sequenceIds, shapes.decode)),
    };
    const shortened = `Memory allows a context of only ${context} tokens, and not ${contexts.usual}. A trial whose prompt and reply need more is skipped. A smaller quantisation would make room.`;
    return {
      ...kernels,
      config: { ...config, batchSize: mostRows },
      settings: { workers, threads, sequences, context },
      worker: { context: llamaContext, batcher },
      gpuLayers,
      cache,
      notices: [...settled.notices, ...(context < contexts.usual ? [shortened] : [])],
    };
  }

  return { config, workers, context: contexts.usual, within };
}

export type Planner = ReturnType<typeof plannerFor>;
export type Plan = ReturnType<Planner["within"]>;
