// Picking's arithmetic on the vector code of `logits.h`.
import type { LibraryHandle } from "koffi";
import { PORTABLE, type RowMaths } from "../../local/logits.js";
import { NO_FLOOR, NO_TOKEN } from "../../local/picking.js";

// The kernel keeps its tokens sorted, which is slow for more.
const MOST_LIKELIEST = 1024;
// Room for the kernel's last vector, and a sum for each of its stretches.
const [LANES, STRETCH] = [16, 512];

export function vectorMaths(kernels: LibraryHandle, count: number): RowMaths {
  const likeliest = kernels.func("int likeliest_tokens(void *, int, int, void *)");
  const weigh = kernels.func("double weigh_tokens(void *, int, float, float, void *, void *)");
  const weightOver = kernels.func("double weight_over(void *, int, float, void *, void *)");
  const tokenAt = kernels.func("int token_at(void *, int, float, void *, void *, double)");
  const tokens = new Int32Array(MOST_LIKELIEST);
  const [weights, sums] = [new Float32Array(count + LANES), new Float64Array(Math.ceil(count / STRETCH))];
  return {
    best: (logits) => (likeliest(logits, count, 1, tokens) === 1 ? (tokens[0] as number) : NO_TOKEN),
    total: (logits, top) => weigh(logits, count, top, 1, weights, sums),
    likeliest(logits, wanted) {
      if (wanted > MOST_LIKELIEST) return PORTABLE.likeliest(logits, wanted);
      const found = tokens.subarray(0, likeliest(logits, count, wanted, tokens));
      return Array.from(found, (token) => ({ token, logit: logits[token] as number }));
    },
    propose(logits, top, { temperature, floor, lot, topP }) {
      const total = weigh(logits, count, top, temperature, weights, sums);
      const kept = floor === NO_FLOOR ? total : weightOver(logits, count, floor, weights, sums);
      const token = tokenAt(logits, count, floor, weights, sums, lot * kept);
      const logit = logits[token] as number;
      const isSurelyKept = (weights[token] as number) > (1 - topP) * total;
      return { token, logit, above: isSurelyKept ? 0 : weightOver(logits, count, logit, weights, sums) / total };
    },
  };
}

/** Whether they pick from these logits as the portable code does. */
export function picksRightly(kernels: LibraryHandle, logits: Float32Array): boolean {
  const resultsOf = (maths: RowMaths) => {
    const top = logits[maths.best(logits)] as number;
    const { token, above } = maths.propose(logits, top, { temperature: 0.5, floor: 0, lot: 0.4, topP: 0.9 });
    return [
      top,
      token,
      above,
      Math.log(maths.total(logits, top)),
      ...maths.likeliest(logits, 3).map((one) => one.token),
    ];
  };
  const ours = resultsOf(vectorMaths(kernels, logits.length));
  return resultsOf(PORTABLE).every((value, at) => Math.abs(value - (ours[at] as number)) < 1e-4);
}
