// The arithmetic of picking, for logits that lie in the host's memory.
import {
  type Candidate,
  type Draw,
  type LogitRows,
  likeliestFirst,
  NO_TOKEN,
  type Picked,
  type Proposal,
  pickTokens,
  type Want,
} from "./picking.js";

/** `top` is the row's highest logit. */
export interface RowMaths {
  best(logits: Float32Array): number;
  /** The sum of exp(logit - top). */
  total(logits: Float32Array, top: number): number;
  likeliest(logits: Float32Array, count: number): Candidate[];
  propose(logits: Float32Array, top: number, draw: Draw): Proposal;
}

export function hostRows(logitsOf: (row: number) => Float32Array, maths = PORTABLE): LogitRows {
  return {
    best: (rows) => rows.map((row) => maths.best(logitsOf(row))),
    logprobs: (asked) =>
      asked.map(({ row, best, token }) => {
        const logits = logitsOf(row);
        const top = logits[best] as number;
        return (logits[token] as number) - top - Math.log(maths.total(logits, top));
      }),
    likeliest: (rows, count) => rows.map((row) => maths.likeliest(logitsOf(row), count)),
    propose: (asked) =>
      asked.map((draw) => {
        const logits = logitsOf(draw.row);
        return maths.propose(logits, logits[draw.best] as number, draw);
      }),
  };
}

export function pickFrom(logits: Float32Array, want: Want, maths = PORTABLE): Picked {
  const rows = hostRows(() => logits, maths);
  return pickTokens(rows, [want])[0] as Picked;
}

/** For ONNX, and wherever docot's kernels are not in use. */
export const PORTABLE: RowMaths = {
  best(logits) {
    let [best, top] = [NO_TOKEN, -Infinity];
    for (let token = 0; token < logits.length; token++) {
      const logit = logits[token] as number;
      if (logit <= top) continue;
      if (!Number.isFinite(logit)) return NO_TOKEN;
      [best, top] = [token, logit];
    }
    return best;
  },

  total(logits, top) {
    let total = 0;
    for (let token = 0; token < logits.length; token++) total += Math.exp((logits[token] as number) - top);
    return total;
  },

  // It never sorts the whole vocabulary for a few.
  likeliest(logits, count) {
    let [kept, least] = [[] as Candidate[], -Infinity];
    for (let token = 0; token < logits.length; token++) {
      const logit = logits[token] as number;
      if (logit <= least || kept.push({ token, logit }) < 2 * count) continue;
      kept = kept.sort(likeliestFirst).slice(0, count);
      least = (kept.at(-1) as Candidate).logit;
    }
    return kept.sort(likeliestFirst).slice(0, count);
  },

  propose(logits, top, { temperature, floor, lot }) {
    const weights = new Float64Array(logits.length);
    for (let token = 0; token < logits.length; token++)
      weights[token] = Math.exp(((logits[token] as number) - top) / temperature);
    const weightOver = (least: number) => {
      let sum = 0;
      for (let token = 0; token < logits.length; token++)
        if ((logits[token] as number) > least) sum += weights[token] as number;
      return sum;
    };
    const place = lot * weightOver(floor);
    let token = NO_TOKEN;
    for (let sum = 0; sum < place; ) if ((logits[++token] as number) > floor) sum += weights[token] as number;
    const logit = logits[token] as number;
    return { token, logit, above: weightOver(logit) / weightOver(-Infinity) };
  },
};
