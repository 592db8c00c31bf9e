import { type Forward, KeyValues } from "./key-values.js";
import { Prefiller } from "./prefill.js";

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

// With its reply it fills a group of positions, which is where the padding is least.
const PROMPT = Array.from({ length: 31 }, (_, index) => 40 + 7 * index);
// The second token shows whether the first one's entry was taken from the right place.
const REPLY = [97, 58];
const LONG_ROW_REPEATS = 9;
const SHORT_ROWS = 4;
// Padding reorders sums, which moves a logit by some 1e-5. A graph that misreads the padding moves it by whole units.
const ROUNDING = 0.01;

/** Each sequence's logits over the reply, end to end. */
async function replyLogits(forward: Forward, padding: Padding, states: KeyValues[]): Promise<number[][]> {
  const lanes: Lane[] = states.map((state) => ({
    state: state.slice(0, state.positions),
    row: 0,
    length: state.positions,
    token: 0,
  }));
  const steps: Float32Array[][] = [];
  for (const token of REPLY) {
    for (const lane of lanes) lane.token = token;
    steps.push(await decode(forward, padding, lanes));
  }
  return lanes.map((_, row) => steps.flatMap((step) => [...(step[row] as Float32Array)]));
}

const within = (limit: number, a: number[], b: number[]) =>
  a.every((value, index) => value === b[index] || Math.abs(value - (b[index] as number)) <= limit);

/**
 * Finds, by trial, a padding that this export reads rightly and under which a row's logits are bit for bit the same in
 * any company. Exports that quantise activations across the batch have none.
 */
export async function choosePadding(forward: Forward, mayPad: boolean): Promise<Padding> {
  const { state: short } = await new Prefiller(forward, 0).prefill(PROMPT, 0);
  const long = KeyValues.join(Array(LONG_ROW_REPEATS).fill(short)) as KeyValues;
  const [unpadded = []] = await replyLogits(forward, "none", [short]);

  async function works(padding: Padding): Promise<boolean> {
    const [alone = []] = await replyLogits(forward, padding, [short]);
    if (!within(ROUNDING, alone, unpadded)) return false;
    const [, ...together] = await replyLogits(forward, padding, [long, ...Array(SHORT_ROWS).fill(short)]);
    return together.every((logits) => within(0, logits, alone));
  }

  for (const padding of mayPad ? (["end", "next"] as const) : []) {
    // Some graphs refuse a padded pass, or one of several rows.
    if (await works(padding).catch(() => false)) return padding;
  }
  return "none";
}
