import { decode, type Lane, type Padding } from "./decode.js";
import { type Forward, KeyValues } from "./key-values.js";
import { Prefiller } from "./prefill.js";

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
