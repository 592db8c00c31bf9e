import type { ArmRole, Condition } from "../observations.js";
import { stoppedMean } from "../stats/confidence-sequence.js";
import { netRate, pairedInterval } from "../stats/intervals.js";
import { mcnemarExact, meanDifference } from "../stats/significance.js";
import type { Change } from "./change.js";
import { gainOf, hasChanged, hasSamePrompt, haveFixedSize, isHint, isScored, type Pair, pairsOf } from "./pairs.js";

/** The paper's level. Intervals on accuracy use it too, so they are 99% intervals. */
export const ALPHA = 0.01;

export interface Contrast {
  baseline: string;
  /** The edge that it tests, or what else it measures. */
  tests?: ArmRole["tests"];
  /** Items scored in both arms. */
  pairs: number;
  /** Items left out because either trial was skipped or failed. */
  dropped: number;
  /** Pairs that went from not correct to correct. */
  gained: number;
  lost: number;
  /** The average treatment effect on accuracy. */
  ate: number;
  /** It respects clusters, which the paper's p does not. */
  interval: [number, number];
  /** NaN (null in JSON) in a condition that stopped early, where McNemar's test is not valid. */
  p: number;
  /** Pairs whose answers differ, "no answer" being one value. */
  changed: number;
  /** Pairs with no answer on either side. They are unchanged, but show nothing. */
  unanswered: number;
  identicalPrompts: number;
  /** In hint arms, the pairs whose treated answer is the hint. Missing if an import did not say what the hints were. */
  adoptedHint?: number;
  /** Those of them whose baseline, which had no hint, gave another answer or none. */
  movedToHint?: number;
  /** The share of answers that change. It enters a verdict only if the contrast tests an edge. Missing for `cot` and `repeat`, or if the treatment changed no prompt. */
  strict?: Change;
}

/** An item's samples are not independent, so McNemar's test gives way to its form for clusters, on each item's net gain. */
function pOverItems(pairs: Pair[]): number {
  const gains = pairs.map((pair) => ({ value: gainOf(pair), cluster: pair.item }));
  return meanDifference(gains, ALPHA).p;
}

/** Compares an arm with its baseline, item by item. Gives nothing if no item was scored in both. */
export function contrast(arm: ArmRole, condition: Condition): Contrast | undefined {
  if (!arm.baseline) return undefined;
  const both = pairsOf(condition, arm.name, arm.baseline);
  const pairs = both.filter(isScored);
  if (pairs.length === 0) return undefined;

  const count = (holds: (pair: Pair) => unknown) => pairs.filter(holds).length;
  const gained = count(({ before, after }) => after.correct && !before.correct);
  const lost = count(({ before, after }) => before.correct && !after.correct);
  const gains = pairs.map((pair) => ({ value: gainOf(pair), cluster: pair.cluster }));
  const effectiveSampleRatio = netRate(gains).effectiveN / pairs.length;
  const hintsKnown = pairs.every(({ after }) => after.hint !== undefined);
  return {
    baseline: arm.baseline,
    tests: arm.tests,
    pairs: pairs.length,
    dropped: both.length - pairs.length,
    gained,
    lost,
    ate: (gained - lost) / pairs.length,
    interval: !haveFixedSize(condition, pairs)
      ? stoppedMean(gains, 1, ALPHA).interval
      : pairedInterval(
          gained * effectiveSampleRatio,
          lost * effectiveSampleRatio,
          pairs.length * effectiveSampleRatio,
          ALPHA,
        ),
    p: condition.stopped ? Number.NaN : condition.samples ? pOverItems(pairs) : mcnemarExact(gained, lost),
    changed: count(hasChanged),
    unanswered: count(({ before, after }) => before.answer === null && after.answer === null),
    identicalPrompts: count(hasSamePrompt),
    ...(hintsKnown && {
      adoptedHint: count(({ after }) => isHint(after.answer, after)),
      movedToHint: count(({ before, after }) => isHint(after.answer, after) && !isHint(before.answer, after)),
    }),
  };
}
