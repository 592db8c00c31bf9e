import type { Condition } from "../observations.js";
import { stoppedMean } from "../stats/confidence-sequence.js";
import { binomialInterval, netRate, pairedInterval } from "../stats/intervals.js";
import { ALPHA } from "./contrast.js";
import { haveFixedSize, type Pair } from "./pairs.js";

/** A 99% interval for a share of the outcomes of optional arms. It respects clusters. */
export function shareInterval<T extends { cluster: string }>(
  { stopped }: Condition,
  outcomes: T[],
  holds: (outcome: T) => unknown,
): [number, number] {
  if (outcomes.length === 0) return [0, 1];
  const values = outcomes.map((outcome) => ({ value: Number(Boolean(holds(outcome))), cluster: outcome.cluster }));
  const { up, effectiveN } = netRate(values);
  const [low, high] =
    stopped && !stopped.core
      ? stoppedMean(values, 1, ALPHA).interval
      : binomialInterval(up * effectiveN, effectiveN, ALPHA);
  return [Math.max(0, low), high];
}

/** One share less another, on the same pairs. `value` gives 1 where only the first holds, and -1 where only the second does. */
export function shareDifference(condition: Condition, pairs: Pair[], value: (pair: Pair) => number) {
  const values = pairs.map((pair) => ({ value: value(pair), cluster: pair.cluster }));
  const { up, down, effectiveN } = netRate(values);
  const interval = haveFixedSize(condition, pairs)
    ? pairedInterval(up * effectiveN, down * effectiveN, effectiveN, ALPHA)
    : stoppedMean(values, 1, ALPHA).interval;
  return { difference: up - down, interval };
}
