import { ANY_ROWS, paddedRows, type Rows } from "../local/rows.js";

/**
 * llama.cpp picks its CPU kernels by the number of rows (tokens) in a forward pass, and two kernels round differently.
 * A reply depends on its prompt alone only if all prompt tokens meet one set of kernels and all reply tokens another,
 * so passes are padded to sizes that pick the same ones.
 */
export interface PassRule {
  prefill: Rows;
  decode: Rows;
}

const TWO_OR_MORE: Rows = { min: 2, multiple: 1 };
// Repacked weights take rows in fours with another kernel for the rest, and tiled kernels start at eight rows.
const FOURS_FROM_EIGHT: Rows = { min: 8, multiple: 4 };

export function passRule(target: { gpu: boolean; arch: string; cpuFeatures: string; matrixTypes: string[] }): PassRule {
  if (target.gpu) return { prefill: ANY_ROWS, decode: ANY_ROWS };
  const plainX86 = target.arch === "x64" && !target.cpuFeatures.includes("AMX");
  const only = (...types: string[]) => plainX86 && target.matrixTypes.every((type) => types.includes(type));
  // Q8_0 gives one result for any number of rows, but a prefill of one token would take the decoding road in attention.
  if (only("Q8_0")) return { prefill: TWO_OR_MORE, decode: ANY_ROWS };
  if (only("Q8_0", "F16", "BF16", "F32")) return { prefill: TWO_OR_MORE, decode: TWO_OR_MORE };
  return { prefill: FOURS_FROM_EIGHT, decode: FOURS_FROM_EIGHT };
}

/** Splits tokens into prefill passes. The last is padded at its end, where no real token can attend to the padding. */
export function prefillPasses(tokens: readonly number[], batchSize: number, rows: Rows): number[][] {
  const passes: number[][] = [];
  for (let start = 0; start < tokens.length; start += batchSize) {
    const pass = tokens.slice(start, start + batchSize);
    passes.push(pass.concat(Array(paddedRows(pass.length, rows) - pass.length).fill(pass.at(-1))));
  }
  return passes;
}

/** The slots of the next decoding pass. They are consecutive, or llama.cpp would split it; idle ones are padding. */
export function decodeSlots(live: readonly number[], slotCount: number, rows: Rows): number[] {
  const lowest = Math.min(...live);
  const width = paddedRows(Math.max(...live) - lowest + 1, rows);
  const start = Math.min(lowest, slotCount - width);
  return Array.from({ length: width }, (_, offset) => start + offset);
}
