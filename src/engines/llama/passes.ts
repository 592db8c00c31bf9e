import { ANY_ROWS, paddedRows, type Rows } from "../local/rows.js";

/**
 * llama.cpp picks its CPU kernels by the number of rows (tokens) in a forward pass, and two kernels round differently.
 * A reply depends on its prompt alone only if all prompt tokens meet one set of kernels and all reply tokens another,
 * so passes are padded to sizes that pick the same ones.
 */
export interface PassRule {
  prefill: Rows;
  decode: Rows;
  /** The tokens that each sequence may have in a decoding pass, fewest first. All but the first of them are a draft. */
  widths: number[];
  /** Decoding meets the kernels of prefill, so that a reply's positions can serve a later prompt. */
  oneRoad: boolean;
  /** What a decoding pass costs, and each sequence in it, besides one for each token. It steers only speed. */
  cost: { pass: number; sequence: number };
}

export interface PassTarget {
  gpu: boolean;
  arch: string;
  cpuFeatures: string;
  matrixTypes: string[];
  flashAttention?: boolean;
  drafts?: boolean;
  /** The same kernels, but nothing is guessed. */
  plain?: boolean;
}

const TWO_OR_MORE: Rows = { min: 2, multiple: 1 };
// Repacked weights take rows in fours with another kernel for the rest, and tiled kernels start at eight rows.
const FOURS_FROM_EIGHT: Rows = { min: 8, multiple: 4 };
const FLASH_TILE_ROWS = 64;
const DRAFT_WIDTHS = [2, 3, 4, 6, 8, 12, 16, 24];

function weightRows({ arch, cpuFeatures, matrixTypes }: PassTarget): Rows {
  const plainX86 = arch === "x64" && !cpuFeatures.includes("AMX");
  const only = (...types: string[]) => plainX86 && matrixTypes.every((type) => types.includes(type));
  if (only("Q8_0")) return ANY_ROWS;
  return only("Q8_0", "F16", "BF16", "F32") ? TWO_OR_MORE : FOURS_FROM_EIGHT;
}

const atLeast = (min: number, rows: Rows): Rows => ({ ...rows, min: Math.max(min, rows.min) });

export function passRule(target: PassTarget): PassRule {
  const guessing = target.drafts && !target.plain ? DRAFT_WIDTHS : [];
  const widths = [1, ...guessing];
  if (target.gpu)
    return { prefill: ANY_ROWS, decode: ANY_ROWS, widths, oneRoad: false, cost: { pass: 100, sequence: 2 } };
  const rows = weightRows(target);
  // Flash attention has one kernel for a tile or more of a sequence, one for less, and one for a pass of a single row.
  if (target.flashAttention) {
    const cost = { pass: 1, sequence: 0.35 };
    return { prefill: atLeast(FLASH_TILE_ROWS, rows), decode: atLeast(2, rows), widths, oneRoad: false, cost };
  }
  // Plain attention has one for a single token of a sequence, and one for more.
  const common = { prefill: atLeast(2, rows), decode: rows, cost: { pass: 2, sequence: 0.5 } };
  // On other processors the limit is not two tokens, or not known.
  if (!target.drafts || target.arch !== "x64") return { ...common, widths: [1], oneRoad: false };
  return { ...common, widths: [2, ...guessing.slice(1)], oneRoad: true };
}

export interface PrefillPass {
  /** The position of its first token. */
  start: number;
  tokens: number[];
}

/**
 * The passes that evaluate `tokens` from position `from` on. One that would be too short begins earlier. Failing that it
 * is padded at its end, where no real token can attend to the padding.
 */
export function prefillPasses(tokens: readonly number[], from: number, batchSize: number, rows: Rows): PrefillPass[] {
  const passes: PrefillPass[] = [];
  const most = Math.max(batchSize, rows.min);
  for (let next = from; next < tokens.length; ) {
    const left = tokens.length - next;
    // Rather than evaluate tokens twice, a full pass leaves enough for the last.
    const leaving = paddedRows(left - rows.min - rows.multiple + 1, rows);
    const end = next + (left > most ? Math.min(most, leaving) : left);
    const size = paddedRows(end - next, rows);
    const start = Math.max(0, end - size);
    const pass = tokens.slice(start, end);
    passes.push({ start, tokens: pass.concat(Array(size - pass.length).fill(pass.at(-1))) });
    next = end;
  }
  return passes;
}
