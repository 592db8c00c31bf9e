import { paddedRows } from "../local/rows.js";
import type { PassRule } from "./passes.js";

export interface LaneView {
  /** The positions that the slot has left. */
  room: number;
  /** Missing if the slot is idle. Otherwise the chances of its draft, as in `Draft`. */
  chances?: readonly number[];
}

/** Consecutive slots with the same number of tokens each, or llama.cpp would split the pass. Idle slots are padding. */
export interface DecodePass {
  slots: number[];
  width: number;
}

/** The fewest slots that hold `first` to `last` and make a pass of an allowed size. */
function padded(first: number, last: number, width: number, slotCount: number, { decode }: PassRule): number[] {
  let count = last - first + 1;
  while (paddedRows(count * width, decode) !== count * width) count++;
  const start = Math.min(first, slotCount - count);
  return Array.from({ length: count }, (_, offset) => start + offset);
}

function tokensPerCost({ slots, width }: DecodePass, lanes: readonly LaneView[], { cost }: PassRule): number {
  let tokens = 0;
  for (const slot of slots) {
    const chances = lanes[slot]?.chances;
    if (chances) tokens += chances.slice(0, width - 1).reduce((sum, chance) => sum + chance, 1);
  }
  return tokens / (cost.pass + slots.length * (cost.sequence + width));
}

/** The pass that promises most tokens for its cost: of all busy slots, or of neighbours with long, likely drafts. */
export function nextDecodePass(lanes: readonly LaneView[], rule: PassRule): DecodePass | undefined {
  const busy = [...lanes.keys()].filter((slot) => lanes[slot]?.chances);
  const [first, last] = [busy[0], busy.at(-1)];
  if (first === undefined || last === undefined) return undefined;

  const [narrowest = 1, ...wider] = rule.widths;
  const passOf = (from: number, to: number, width: number) => ({
    slots: padded(from, to, width, lanes.length, rule),
    width,
  });
  let best = passOf(first, last, narrowest);
  let bestRate = tokensPerCost(best, lanes, rule);
  for (const width of wider) {
    const likely = (slot: number) => (lanes[slot]?.chances?.[width - 2] ?? 0) >= 0.4;
    const runs = busy
      .filter((slot) => likely(slot) && !likely(slot - 1))
      .map((from) => passOf(from, busy.find((slot) => slot >= from && !likely(slot + 1)) as number, width));
    for (const pass of [passOf(first, last, width), ...runs]) {
      if (pass.slots.some((slot) => (lanes[slot]?.room ?? 0) < width)) continue;
      const rate = tokensPerCost(pass, lanes, rule);
      if (rate > bestRate) [best, bestRate] = [pass, rate];
    }
  }
  return best;
}
