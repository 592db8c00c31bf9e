/** The sizes that a forward pass may have, in tokens. */
export interface Rows {
  min: number;
  multiple: number;
}

export const ANY_ROWS: Rows = { min: 1, multiple: 1 };

export function paddedRows(rows: number, { min, multiple }: Rows): number {
  return Math.max(min, Math.ceil(rows / multiple) * multiple);
}

/**
 * docot's own kernels allow any shape. llama.cpp picks its CPU kernels by the shape of a forward pass, and two kernels
 * round differently. Where they run, passes keep to shapes in which each position meets the same kernels every time.
 */
export interface Shapes {
  /** The tokens that one sequence may have in a prefill pass. A shorter run is padded at its end. */
  prefill: Rows & { max: number };
  /** The sequences that a decoding pass may have. Too few are made up with idle ones. */
  decode: Rows;
  /** Decoding meets the kernels of prefill, so either may evaluate any position, and a reply can serve a later prompt. */
  sameKernels: boolean;
}

export interface Kernels {
  gpu: boolean;
  ownProduct?: boolean;
  ownAttention?: boolean;
  arch: string;
  cpuFeatures: string;
  matrixTypes: string[];
  flashAttention: boolean;
  /** Prefill takes flash attention's tiled kernel. */
  tiledPrefill: boolean;
  shared: boolean;
  canRewind: boolean;
  batchSize: number;
}

const TWO_OR_MORE: Rows = { min: 2, multiple: 1 };
// Repacked weights take rows in fours with another kernel for the rest, and tiled kernels start at eight rows.
const FOURS_FROM_EIGHT: Rows = { min: 8, multiple: 4 };
export const FLASH_TILE_ROWS = 64;

function weightRows({ gpu, ownProduct, arch, cpuFeatures, matrixTypes }: Kernels): Rows {
  const plainX86 = arch === "x64" && !cpuFeatures.includes("AMX");
  const only = (...types: string[]) => plainX86 && matrixTypes.every((type) => types.includes(type));
  if (gpu || ownProduct || only("Q8_0")) return ANY_ROWS;
  return only("Q8_0", "F16", "BF16", "F32") ? TWO_OR_MORE : FOURS_FROM_EIGHT;
}

const atLeast = (min: number, rows: Rows): Rows => ({ ...rows, min: Math.max(min, rows.min) });

export function shapesFor(kernels: Kernels): Shapes {
  const { gpu, ownAttention, flashAttention, tiledPrefill, shared, canRewind, batchSize } = kernels;
  const rows = weightRows(kernels);
  // On a cache of its own, a lone sequence meets a flash kernel that splits the cache among the threads.
  const decode = !gpu && flashAttention && !shared ? atLeast(2, rows) : rows;
  const shapes = (prefill: Rows, sameKernels: boolean, max = batchSize): Shapes => ({
    prefill: { ...prefill, max: Math.max(prefill.min, Math.min(max, batchSize)) },
    decode,
    sameKernels,
  });
  // Padding cannot be taken out of a recurrent state. Nothing is reused there, so a prompt is always cut up alike.
  if (!canRewind) return shapes(ANY_ROWS, false);
  if (gpu || ownAttention) return shapes(rows, true);
  // Flash attention has one kernel for a tile or more of a sequence, and one for less.
  if (flashAttention && tiledPrefill) return shapes(atLeast(FLASH_TILE_ROWS, rows), false);
  if (flashAttention) return shapes(atLeast(2, rows), true, FLASH_TILE_ROWS - rows.multiple);
  // Plain attention has one for a single token of a sequence, and one for more.
  return shapes(atLeast(2, rows), false);
}
