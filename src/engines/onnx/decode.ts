import { type Forward, KeyValues } from "./key-values.js";

/**
 * How sequences of different lengths share a pass. Each keeps its cache at the start of its row, and masked positions
 * fill the rest. The new token's entry then goes at the row's `end` in plain graphs, and `next` to the cache in those
 * with fused attention. With `none`, a sequence is decoded alone.
 */
export type Padding = "end" | "next" | "none";

// Kernels add up neighbouring positions in groups. A row is whole groups of this size, and its last is kept for the new
// token, so a position has the same neighbours in any batch and sums round alike.
const GROUP = 32;

/** The longest sequence whose padded row has no more than `positions`. */
export const roomWithin = (positions: number) => (Math.floor(positions / GROUP) - 1) * GROUP;

/** A sequence being decoded: where its cache lies, and the token that follows it. */
export interface Lane {
  state: KeyValues;
  row: number;
  length: number;
  token: number;
}

function packed(lanes: readonly Lane[], positions: number): KeyValues {
  const { state: first } = lanes[0] as Lane;
  const inPlace = lanes.every((lane, row) => lane.state === first && lane.row === row);
  if (inPlace && first.rows === lanes.length && first.positions === positions) return first;

  const past = new KeyValues(first.shapes, lanes.length, positions);
  for (const [row, lane] of lanes.entries())
    lane.state.copy({ row: lane.row, position: 0 }, lane.length, past, { row, position: 0 });
  return past;
}

/** Adds each lane's token to its cache in one pass, and gives each lane's logits. */
export async function decode(forward: Forward, padding: Padding, lanes: readonly Lane[]): Promise<Float32Array[]> {
  const longest = Math.max(...lanes.map(({ length }) => length));
  const total = padding === "none" ? longest + 1 : (Math.ceil(longest / GROUP) + 1) * GROUP;
  const newEntry = ({ length }: Lane) => (padding === "next" ? length : total - 1);

  const past = packed(lanes, total - 1);
  const { logits, present } = await forward({
    tokens: lanes.map(({ token }) => [token]),
    positions: lanes.map(({ length }) => [length]),
    mask: lanes.map((lane) => Array(total).fill(0).fill(1, 0, lane.length).with(newEntry(lane), 1)),
    past,
  });

  // Padded rows have room, and writing only the new entries into them spares packing all of them again.
  const state = padding === "none" ? present : past;
  for (const [row, lane] of lanes.entries()) {
    present.copy({ row, position: newEntry(lane) }, 1, state, { row, position: lane.length });
    Object.assign(lane, { state, row, length: lane.length + 1 });
  }
  return logits;
}
