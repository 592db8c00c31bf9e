import type { Sequence } from "./kv-cache.js";
import { paddedRows, type Shapes } from "./shapes.js";

export interface Pending {
  sequence: Sequence;
  /** Its tokens that a prefill pass may evaluate. */
  toPrefill: number;
}

/**
 * Each member has `width` rows: `count` tokens of its own, then padding. They are equally long because only then does
 * each sequence attend to its own cells alone.
 */
export interface PassShape {
  kind: "prefill" | "decode";
  width: number;
  members: { sequence: Sequence; count: number }[];
}

export interface PassLimits {
  shapes: Shapes;
  batchSize: number;
  shared: boolean;
}

// From about here on, a row costs a CPU no less in a wider pass.
const EFFICIENT_ROWS = 32;

/** The longest run that these tokens can begin with. It leaves none, or enough for another. */
function firstRun(tokens: number, { prefill, sameKernels }: Shapes): number {
  const down = (rows: number) => rows - (rows % prefill.multiple);
  if (tokens <= prefill.max)
    return sameKernels && down(tokens) >= prefill.min ? down(tokens) : paddedRows(tokens, prefill);
  return Math.max(prefill.min, down(Math.min(prefill.max, tokens - prefill.min)));
}

/** The prefill pass that evaluates the most tokens. */
function bestPrefill(pending: Pending[], { shapes, batchSize, shared }: PassLimits): PassShape {
  const { min, max } = shapes.prefill;
  const widths = new Set(pending.map(({ toPrefill }) => firstRun(toPrefill, shapes)));
  let best = { rows: 0, width: 0, members: [] as PassShape["members"] };
  for (const width of widths) {
    const fits = ({ toPrefill }: Pending) =>
      firstRun(toPrefill, shapes) === width || (shared && toPrefill - width >= (shapes.sameKernels ? 0 : min));
    // Separate caches share a pass only with their neighbours.
    const most = shared ? Math.floor(Math.max(batchSize, max) / width) : 1;
    const members = pending
      .filter(fits)
      .slice(0, most)
      .map(({ sequence, toPrefill }) => ({ sequence, count: Math.min(width, toPrefill) }));
    const rows = members.reduce((sum, { count }) => sum + count, 0);
    if (rows > best.rows) best = { rows, width, members };
  }
  return { kind: "prefill", width: best.width, members: best.members };
}

/** The sequences that make up a decoding pass's shape with a token that is dropped again. */
function idleMembers(busy: Set<Sequence>, all: Sequence[], { shapes, shared }: PassLimits): Sequence[] {
  if (shared) {
    const missing = paddedRows(busy.size, shapes.decode) - busy.size;
    const idle = missing > 0 ? all.filter((sequence) => !busy.has(sequence)) : [];
    return idle.sort((a, b) => a.evaluated - b.evaluated).slice(0, missing);
  }
  const ids = [...busy].map(({ id }) => id);
  const count = paddedRows(Math.max(...ids) - Math.min(...ids) + 1, shapes.decode);
  const first = Math.min(...ids, all.length - count);
  return all.slice(first, first + count).filter((sequence) => !busy.has(sequence));
}

/** Prefill goes first, so that decoding finds as many sequences as can be. `pending` is oldest first. */
export function nextPass(pending: Pending[], all: Sequence[], limits: PassLimits): PassShape {
  const { shapes } = limits;
  const prefilling = pending.filter(({ toPrefill }) => toPrefill > 0);
  if (prefilling.length > 0) {
    const prefill = bestPrefill(prefilling, limits);
    const rows = prefill.members.reduce((sum, { count }) => sum + count, 0);
    // A few tokens ride in decoding passes for less than a pass of their own would cost.
    const riding = shapes.sameKernels && rows <= Math.min(EFFICIENT_ROWS, pending.length);
    if (!riding) return prefill;
  }
  const busy = new Set(pending.map(({ sequence }) => sequence));
  const members = [...busy, ...idleMembers(busy, all, limits)]
    .sort((a, b) => a.id - b.id)
    .map((sequence) => ({ sequence, count: Number(busy.has(sequence)) }));
  return { kind: "decode", width: 1, members };
}
