import type { ModelFacts } from "./inspect.js";
import { paddedRows, type Rows } from "./scheduler/shapes.js";

/** What one worker asks of its KV cache. */
export interface CacheDemand {
  gpu: boolean;
  shared: boolean;
  /** The most tokens that one sequence writes, padding included. */
  context: number;
  sequences: number;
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
}

const GIB = 2 ** 30;
export const MOST_SEQUENCE_IDS = 256;
const IDS_FOR_PREFIXES = 16;
// llama.cpp rounds a cache up to this.
const CELL_BLOCK = 256;
// A CPU gains nothing from more than a few dozen sequences, and clearing a cache at the start takes time.
const CPU_CACHE = { cells: 32_768, bytes: 2 * GIB, contexts: 3 };

const wholeBlocks = (cells: number, round = Math.ceil) => round(cells / CELL_BLOCK) * CELL_BLOCK;

function usualCells({ gpu, context, sequences, reuse, tokenBytes }: CacheDemand): number {
  if (!reuse && sequences === 1) return context;
  const least = CPU_CACHE.contexts * context;
  // Sequences share their prefixes, and few fill their context.
  const ample = Math.max(least, (sequences * context) / 2);
  return gpu ? ample : Math.min(ample, Math.max(least, Math.min(CPU_CACHE.cells, CPU_CACHE.bytes / tokenBytes)));
}

/** The cache that fits in `spareBytes`. It is never less than one sequence needs, so its `bytes` may be more. */
export function sizeCache(demand: CacheDemand, spareBytes: number): CacheSize {
  const { gpu, shared, decodeRows, tokenBytes, stateBytes } = demand;
  const context = wholeBlocks(demand.context);
  const down = (ids: number) => Math.max(decodeRows.min, ids - (ids % decodeRows.multiple));
  if (shared) {
    // On a CPU, one id holds the dropped cells.
    const mostIds = MOST_SEQUENCE_IDS - Number(!gpu);
    const sequences = Math.min(demand.sequences, down(mostIds));
    const ids = Math.min(mostIds, paddedRows(sequences, decodeRows) + (demand.reuse ? IDS_FOR_PREFIXES : 0));
    const wanted = wholeBlocks(demand.cells ?? usualCells(demand), Math.round);
    const cells = Math.max(context, Math.min(wanted, wholeBlocks(spareBytes / tokenBytes, Math.floor)));
    return { cells, sequences, ids, bytes: cells * tokenBytes, memoryBound: cells < wanted };
  }
  const each = context * tokenBytes + stateBytes;
  const wanted = down(
    Math.min(paddedRows(demand.sequences, decodeRows), Math.floor((demand.cells ?? Infinity) / context)),
  );
  const ids = down(Math.min(wanted, Math.floor(spareBytes / each)));
  const sequences = Math.min(ids, demand.sequences);
  return { cells: ids * context, sequences, ids, bytes: ids * each, memoryBound: ids < wanted };
}

/** What is left alone for the driver, its libraries' workspaces and other programs. */
export const vramMargin = (freeBytes: number) => Math.min(1.2 * GIB, 0.08 * freeBytes);

/** The bytes of these layers' weights, and the share of the cache that goes with them. The output layer has none. */
function onGpu({ layerBytes }: Pick<ModelFacts, "layerBytes">, layers: number) {
  const weights = layerBytes.slice(0, layers).reduce((sum, bytes) => sum + bytes, 0);
  return { weights, cacheShare: Math.max(0, layers - 1) / (layerBytes.length - 1) };
}

/** The most layers that fit in `bytes` of a GPU beside a cache of `cacheBytes`. */
export function layersThatFit(model: Pick<ModelFacts, "layerBytes">, cacheBytes: number, bytes: number): number {
  for (let layers = model.layerBytes.length; layers > 0; layers--) {
    const { weights, cacheShare } = onGpu(model, layers);
    if (weights + cacheShare * cacheBytes <= bytes) return layers;
  }
  return 0;
}

/** The largest cache that fits with these layers on the GPU, and the rest in the machine's memory. */
export function spareForCache(
  model: Pick<ModelFacts, "layerBytes">,
  layers: number,
  vram: number,
  ram: number,
): number {
  const { weights, cacheShare } = onGpu(model, layers);
  const inRam = onGpu(model, model.layerBytes.length).weights - weights;
  return Math.min(
    cacheShare > 0 ? (vram - weights) / cacheShare : Infinity,
    cacheShare < 1 ? (ram - inRam) / (1 - cacheShare) : Infinity,
  );
}
