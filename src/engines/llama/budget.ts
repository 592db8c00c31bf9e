import type { ModelFacts } from "./inspect.js";
import { paddedRows, type Rows } from "./scheduler/shapes.js";

/** What one worker asks of its KV cache. */
export interface CacheDemand {
  gpu: boolean;
  shared: boolean;
  /** Metal keeps room for one layer of the whole shared cache for every sequence id, so ids cost as much as cells. */
  costlyIds: boolean;
  /** The most tokens that one sequence writes, padding included. */
  context: number;
  /** The most to run at once, if it is set. */
  sequences?: number;
  mostIds: number;
  /** `cacheTokens`, if it is set. */
  cells?: number;
  reuse: boolean;
  decodeRows: Rows;
  tokenBytes: number;
  stateBytes: number;
}

export interface CacheSize {
  cells: number;
  sequences: number;
  /** Those that run, those that pad a pass, and those that only keep a prefix. */
  ids: number;
  bytes: number;
  /** It would be larger but for the memory that is free. */
  memoryBound: boolean;
  /** So would `sequences`, and they will run out before the cells do. */
  narrowed: boolean;
}

const GIB = 2 ** 30;
export const MOST_SEQUENCE_IDS = 256;
const IDS_FOR_PREFIXES = 16;
// llama.cpp rounds a cache up to this.
const CELL_BLOCK = 256;
// A CPU gains nothing from more than a few dozen sequences, and clearing a cache at the start takes time.
const CPU_CACHE = { cells: 32_768, bytes: 2 * GIB, contexts: 3 };

// Each of these has a whole context of its own.
const SEPARATE_CPU_SEQUENCES = 8;
// A sequence seldom has fewer cells of its own, and on a GPU each takes memory for its logits.
const LEAST_SEQUENCE_CELLS = 64;
// Where ids are costly: the most sequences, and the least and the most of a context that each has cells for.
const FEW_IDS = { sequences: 64, forPrefixes: 8, leastShare: 1 / 8, mostShare: 1 / 4 };

export const wholeBlocks = (cells: number, round = Math.ceil) => round(cells / CELL_BLOCK) * CELL_BLOCK;

function usualCells({ gpu, costlyIds, context, reuse, tokenBytes }: CacheDemand, sequences: number): number {
  if (!reuse && sequences === 1) return context;
  const least = CPU_CACHE.contexts * context;
  // Sequences share their prefixes, and few fill their context.
  const ample = Math.max(least, sequences * context * (costlyIds ? FEW_IDS.mostShare : 1 / 2));
  return gpu ? ample : Math.min(ample, Math.max(least, Math.min(CPU_CACHE.cells, CPU_CACHE.bytes / tokenBytes)));
}

const roundDown = (ids: number, { min, multiple }: Rows) => Math.max(min, ids - (ids % multiple));

function sharedCache(demand: CacheDemand, spareBytes: number): CacheSize {
  const { gpu, costlyIds, context, mostIds, decodeRows, tokenBytes } = demand;
  const most = demand.sequences ?? (costlyIds ? FEW_IDS.sequences : MOST_SEQUENCE_IDS);
  const wanted = wholeBlocks(demand.cells ?? usualCells(demand, most), Math.round);
  const cells = Math.max(wholeBlocks(context), Math.min(wanted, wholeBlocks(spareBytes / tokenBytes, Math.floor)));
  const memoryBound = cells < wanted;
  const cellsEach = costlyIds ? FEW_IDS.leastShare * context : LEAST_SEQUENCE_CELLS;
  const useful = gpu && memoryBound && demand.sequences === undefined ? Math.floor(cells / cellsEach) : most;
  const sequences = Math.min(most, useful, roundDown(mostIds, decodeRows));
  const forPrefixes = !demand.reuse ? 0 : costlyIds ? FEW_IDS.forPrefixes : IDS_FOR_PREFIXES;
  const ids = Math.min(mostIds, paddedRows(sequences, decodeRows) + forPrefixes);
  const narrowed = memoryBound && sequences < Math.min(most, FEW_IDS.sequences) && (costlyIds || sequences < useful);
  return { cells, sequences, ids, bytes: cells * tokenBytes, memoryBound, narrowed };
}

function separateCaches(demand: CacheDemand, spareBytes: number): CacheSize {
  const { gpu, mostIds, decodeRows, tokenBytes, stateBytes } = demand;
  const most = demand.sequences ?? (gpu ? MOST_SEQUENCE_IDS : SEPARATE_CPU_SEQUENCES);
  const context = wholeBlocks(demand.context);
  const each = context * tokenBytes + stateBytes;
  const inCells = Math.floor((demand.cells ?? Infinity) / context);
  const wanted = roundDown(Math.min(paddedRows(most, decodeRows), inCells), decodeRows);
  const ids = roundDown(Math.min(wanted, mostIds, Math.floor(spareBytes / each)), decodeRows);
  const memoryBound = ids < wanted;
  const sequences = Math.min(ids, most);
  return { cells: ids * context, sequences, ids, bytes: ids * each, memoryBound, narrowed: memoryBound };
}

/** The cache that fits in `spareBytes`. It is never less than one sequence needs, so its `bytes` may be more. */
export const sizeCache = (demand: CacheDemand, spareBytes: number): CacheSize =>
  (demand.shared ? sharedCache : separateCaches)(demand, spareBytes);

/** What is left alone on each GPU for the driver, its libraries' workspaces and other programs. */
export const vramMargin = (freeBytes: number) => Math.min(1.2 * GIB, 0.08 * freeBytes);

/** The weights of each layer and its share of the cache, in the order in which GPUs take them. */
export function layerCosts(model: ModelFacts, context: number) {
  const { layerBytes, tokenBytes, stateBytes } = model;
  const blocks = layerBytes.map((_, layer) => layer).slice(1);
  const { attentionLayers = blocks, recurrentLayers = blocks } = model;
  const partOf = (bytes: number, layers: number[], layer: number) =>
    layers.includes(layer) ? bytes / layers.length : 0;
  const [tokens, all] = [context * tokenBytes, context * tokenBytes + stateBytes];
  return layerBytes.map((weights, layer) => ({
    weights,
    cacheShare: (partOf(tokens, attentionLayers, layer) + partOf(stateBytes, recurrentLayers, layer)) / (all || 1),
  }));
}

export type LayerCost = ReturnType<typeof layerCosts>[number];

/**
 * How many of these layers each GPU has room for, beside their part of a cache of `cacheBytes`. llama.cpp gives each GPU
 * a run of layers, and the last one the output layer.
 */
export function spread(layers: LayerCost[], rooms: number[], cacheBytes: number): number[] {
  const left = layers.map(({ weights, cacheShare }) => weights + cacheShare * cacheBytes);
  function fill(room: number): number {
    let count = 0;
    for (let used = 0; left[0] !== undefined && used + left[0] <= room; count++) used += left.shift() as number;
    return count;
  }
  return rooms.toReversed().map(fill).reverse();
}
