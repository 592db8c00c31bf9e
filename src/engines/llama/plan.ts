import { availableCores, availableMemory } from "../../base/machine.js";
import type { EngineOptions, Facts } from "../engine.js";
import { chooseConfig, ownConfig } from "../local/choose-config.js";
import type { Variant } from "../local/native-config.js";
import {
  chooseSettings,
  type Resources,
  requireMemory,
  SMALL_MODEL_BYTES,
  spareMemory,
  thinkingRoom,
} from "../local/settings.js";
import type { BatcherConfig } from "./batcher.js";
import type { ContextConfig } from "./binding/load.js";
import { type CacheDemand, layersThatFit, MOST_SEQUENCE_IDS, sizeCache, spareForCache, vramMargin } from "./budget.js";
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
// Each of these has a whole context of its own.
const SEPARATE_CPU_SEQUENCES = 8;
// Every worker evaluates the demonstrations for itself, so a second pays only once a pass has this many threads.
const THREADS_PER_SMALL_MODEL = 8;

export interface Planning {
  model: ModelFacts;
  weights: Weights;
  options: EngineOptions;
  /** The build of docot's own kernels that has passed its check, if one is to be used. */
  build?: { variant: Variant; file: string };
}

// These have no sinks, soft caps or ALiBi, which llama.cpp's interface does not tell of.
const PLAIN_ATTENTION = ["llama", "mistral3", "olmo2", "qwen2", "qwen3", "smollm3"];
const PRODUCT_TYPES = ["Q8_0", "Q4_K", "Q6_K"];
const HEAD_SIZES = [64, 128, 256];

/** The config, and which operations docot's own kernels could take under it. */
export function configFor(hardware: Hardware, { model, weights, options }: Planning, notices: string[] = []) {
  const { backend } = hardware;
  const { canRewind, matrixTypes, architecture = "", headSize = 0 } = model;
  const target = { weightsSha256: weights.sha256, engine: ENGINE, backend, device: deviceOf(hardware) };
  // The tiled kernel speeds up attention, which is little of a large model's work, but replies cannot serve prompts.
  const automatic = { flashAttention: canRewind, tiledPrefill: model.weightBytes <= SMALL_MODEL_BYTES };
  const config = chooseConfig(target, options, (notice) => notices.push(notice), automatic);
  // Only flash attention lets a sequence attend to its own cells alone, and Vulkan's does not.
  const shared = config.flashAttention && backend !== "vulkan" && canRewind && !model.slidingWindow;
  const isPlain = PLAIN_ATTENTION.includes(architecture) && HEAD_SIZES.includes(headSize);
  const quantised = matrixTypes.filter((type) => type !== "F32");
  const covered = {
    product: !model.experts && quantised.length > 0 && quantised.every((type) => PRODUCT_TYPES.includes(type)),
    attention: shared && isPlain && config.cacheType === "F16",
  };
  return { config, shared, covered };
}

/** Which kernels run, and the shapes of pass that they allow. */
function kernelsFor(hardware: Hardware, planning: Planning, notices: string[]) {
  const { model, options, build } = planning;
  const { canRewind, matrixTypes } = model;
  const gpu = hardware.backend !== "cpu";
  const { config, shared, covered } = configFor(hardware, planning, notices);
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
  return { config, shared, shapes, own, kernels, device, numerics, tiledPrefill: canTile ? tiledPrefill : undefined };
}

/**
 * The settings of each of `processes` on such hardware, where a GPU's passes need `computeBytes`. It prints nothing, so
 * it can be used to try out a device.
 */
export function planFor(hardware: Hardware, processes: number, planning: Planning, computeBytes = 0) {
  const { model, options } = planning;
  const gpu = hardware.backend !== "cpu";
  const notices: string[] = [];
  const { config, shared, shapes, own, ...kernels } = kernelsFor(hardware, planning, notices);
  const cores = Math.min(availableCores(), hardware.mathCores);
  const tokenBytes = model.tokenBytes * CACHE_BYTES_PER_F16[config.cacheType];
  const resources: Resources = {
    gpu,
    cores: Math.max(1, Math.floor(cores / processes)),
    threadsPerWorker: THREADS_PER_SMALL_MODEL,
    memory: gpu ? hardware.freeVram : availableMemory(),
    weightBytes: model.weightBytes,
    tokenBytes: tokenBytes * (shared ? 1 : shapes.decode.min),
    trainedContext: model.trainedContext ?? config.context,
  };
  const template = model.templateSource ? { source: model.templateSource } : null;
  const usualContext = config.context + thinkingRoom(template, options);
  // Workers and context are settled for one sequence, and then the cache takes what is left.
  const { workers, threads, context } = chooseSettings({ ...options, sequences: 1 }, resources, {
    ...config,
    context: usualContext,
  });
  if (processes * workers * threads > Math.max(cores, processes))
    notices.push(
      `${processes * workers * threads} threads on ${cores} cores will be very slow. Lower --workers or --threads.`,
    );

  const fixedSequences = options.plain ? 1 : (options.sequences ?? options.tuning?.sequences);
  const reuse = model.canRewind && !options.plain;
  const demand: CacheDemand = {
    gpu,
    shared,
    context: context + Math.max(0, shapes.prefill.min - RESERVED_POSITIONS) + (shared ? shapes.decode.min - 1 : 0),
    sequences: fixedSequences ?? config.sequences ?? (shared || gpu ? MOST_SEQUENCE_IDS : SEPARATE_CPU_SEQUENCES),
    cells: config.cacheTokens,
    reuse,
    decodeRows: shapes.decode,
    tokenBytes,
    stateBytes: model.stateBytes,
  };
  // What the user or the profiler insists on is not lowered to fit.
  const isFixed = options.tuning?.cacheTokens !== undefined || (!shared && fixedSequences !== undefined);
  const least = sizeCache(demand, isFixed ? Infinity : 0);
  const ram = spareMemory(availableMemory(), processes * workers);
  const vram = (hardware.freeVram - vramMargin(hardware.freeVram)) / workers - computeBytes;
  const fittingLayers = gpu ? layersThatFit(model, least.bytes, vram) : 0;
  const gpuLayers = gpu ? Math.min(config.gpuLayers ?? fittingLayers, model.layerBytes.length) : 0;
  // Memory that the machine shares with its GPU is not all docot's to take.
  const share = hardware.unifiedVram > 0 ? 0.5 : 1;
  const spare = gpu ? share * spareForCache(model, gpuLayers, vram, ram) : ram - model.weightBytes;
  const cache = isFixed ? least : sizeCache(demand, spare);
  if (!gpu) requireMemory(workers, model.weightBytes + cache.bytes, resources.memory);

  const { flashAttention, cacheType, minCopyTokens } = config;
  const layout = { shared, keepsOrder: shared && !gpu, cells: cache.cells, ids: cache.ids };
  const batchSize = Math.max(config.batchSize, shapes.prefill.max);
  const { sequences } = cache;
  const room = context - RESERVED_POSITIONS;
  const batcher: BatcherConfig = { layout, shapes, sequences, batchSize, reuse, minCopyTokens, room };
  const sequenceIds = cache.ids + Number(layout.keepsOrder);
  const llamaContext: ContextConfig = {
    ...{ shared, cells: cache.cells, sequenceIds, threads, gpuLayers, flashAttention, cacheType },
    kernels: own,
    batchSize: Math.max(batchSize, paddedRows(sequenceIds, shapes.decode)),
  };
  return {
    ...kernels,
    config,
    settings: { workers, threads, sequences, context },
    worker: { context: llamaContext, batcher },
    gpuLayers,
    fittingLayers,
    memoryBound: cache.memoryBound,
    notices,
  };
}

export type Plan = ReturnType<typeof planFor>;
