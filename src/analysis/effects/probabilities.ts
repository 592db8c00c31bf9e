import { withoutFolders } from "../../base/private-paths.js";
import { CONTROL } from "../../design/arms.js";
import { type Condition, trialsIn } from "../observations.js";
import { sumOf } from "../stats/clusters.js";
import { stoppedMean } from "../stats/confidence-sequence.js";
import { meanDifference } from "../stats/significance.js";
import { ALPHA } from "./contrast.js";
import { haveFixedSize, isScored, type Pair, pairsOf } from "./pairs.js";

/** How a treatment moves the probability of its baseline's reply, through the end of the answer. */
export interface ProbabilityChange {
  baseline: string;
  pairs: number;
  /** Pairs with two replies and no probability, as when the baseline's reply has no answer. */
  leftOut: number;
  /** The mean probability under the baseline's prompt, and under this arm's. */
  before: number;
  after: number;
  change: number;
  /** At 99%. It respects clusters. */
  interval: [number, number];
}

/** Where in one chain of reasoning the answer is decided. */
export interface StepCurve {
  item: string;
  sample: number;
  /** Of the control's reply, given none of the steps, then one, and so on to all. */
  probabilities: number[];
  /** The steps after which it stays at half its final value or more. */
  decidedAfter: number;
}

export interface ProbabilityReport {
  /** By treated arm. */
  contrasts: Record<string, ProbabilityChange>;
  /** With the `early` arms. */
  steps?: StepCurve[];
  /** Why the engine gave no probability, and for how many trials. */
  failures: Record<string, number>;
}

/** Both figures must be of the same text. */
export function probabilitiesOf({ before, after, cluster }: Pair) {
  const { scoredText, logprob } = after.scores ?? {};
  const { scores } = before;
  const baseline = scoredText === scores?.ownText ? scores?.ownLogprob : undefined;
  const given = baseline ?? (scoredText === scores?.scoredText ? scores?.logprob : undefined);
  if (logprob === undefined || given === undefined) return [];
  return [{ cluster, before: Math.exp(given), after: Math.exp(logprob), value: Math.exp(logprob) - Math.exp(given) }];
}

// Fractions sum differently in another order, and trials end in any.
const byChain = (a: Pair, b: Pair) => (a.item === b.item ? a.sample - b.sample : a.item < b.item ? -1 : 1);

function changeIn(condition: Condition, arm: string, baseline: string): ProbabilityChange | undefined {
  const replied = pairsOf(condition, arm, baseline).filter(isScored);
  const pairs = replied.sort(byChain).flatMap(probabilitiesOf);
  if (pairs.length === 0) return undefined;
  const mean = (side: "before" | "after") => sumOf(pairs, (pair) => pair[side]) / pairs.length;
  const { difference, interval } = haveFixedSize(condition, replied)
    ? meanDifference(pairs, ALPHA)
    : stoppedMean(pairs, 1, ALPHA);
  return {
    baseline,
    pairs: pairs.length,
    leftOut: replied.length - pairs.length,
    before: mean("before"),
    after: mean("after"),
    change: difference,
    interval: [Math.max(-1, interval[0]), Math.min(1, interval[1])],
  };
}

export function stepCurves({ arms }: Condition): StepCurve[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const curves = trialsIn({ arms }, CONTROL.name).flatMap(({ item, sample, scores }) => {
    const logprobs = scores?.stepLogprobs;
    if (!logprobs) return [];
    const half = (logprobs.at(-1) ?? 0) - Math.LN2;
    const decidedAfter = logprobs.findLastIndex((logprob) => logprob < half) + 1;
    return { item, sample, probabilities: logprobs.map(Math.exp), decidedAfter };
  });
  return curves.sort((a, b) => compare(a.item, b.item) || a.sample - b.sample);
}

export function probabilityReport(condition: Condition): ProbabilityReport | undefined {
  const scores = [...condition.arms.values()].flatMap((arm) =>
    [...arm.values()].flatMap((trial) => trial.scores ?? []),
  );
  if (scores.length === 0) return undefined;
  const failures = new Map<string, number>();
  for (const reason of scores.flatMap(({ notScored }) => notScored || []).map(withoutFolders))
    failures.set(reason, (failures.get(reason) ?? 0) + 1);
  const contrasts = condition.design.flatMap(({ name, baseline }) => {
    const change = baseline && changeIn(condition, name, baseline);
    return change ? [[name, change]] : [];
  });
  const steps = stepCurves(condition);
  return {
    contrasts: Object.fromEntries(contrasts),
    steps: steps.length > 0 ? steps : undefined,
    failures: Object.fromEntries(failures),
  };
}
