import { COT } from "../../design/arms.js";
import type { Chain } from "../../design/trial.js";
import { ByChain } from "../by-chain.js";
import { netChange, noisePairs, showsChange } from "../effects/change.js";
import { gainOf, isScored, type Pair, pairsOf } from "../effects/pairs.js";
import { trialsIn } from "../observations.js";
import { sumOf } from "../stats/clusters.js";
import { stoppedMean } from "../stats/confidence-sequence.js";
import { type MeanDifference, meanDifference } from "../stats/significance.js";
import { EDGES } from "../verdicts/verdict.js";
import type { Entry } from "./entries.js";

/** How one figure differs between two conditions, or rises along several, on the items that have it in all. */
export interface Difference extends MeanDifference {
  arm: string;
  /** The arm's accuracy, its effect on accuracy, or its strict effect: changed answers less noise. */
  measure: "accuracy" | "ate" | "changed";
  pairs: number;
  /** The figure in the first and the last condition. */
  values: [number, number];
  /** By Holm's method, over all the differences of its kind in the comparison: `summary` or `steps`. */
  correctedP: number;
}

/** "sizes" is accuracy, and the changed answers that the two sizes are made of. */
type Wanted = "all" | "sizes";

type Analysed = Pick<Entry, "condition" | "report">;

/** The part in a figure of each item and sample that has one. */
type ItemValues = ByChain<Chain & { value: number }>;

const byItem = (pairs: Pair[], value: (pair: Pair) => number): ItemValues =>
  new ByChain(pairs.map((pair) => ({ item: pair.item, sample: pair.sample, value: value(pair) })));

function figuresOf({ condition, report }: Analysed, subtractNoise: boolean, wanted: Wanted) {
  const noise = subtractNoise ? noisePairs(condition) : new ByChain<Pair>();
  const scored = trialsIn(condition, COT.name).filter(({ correct }) => correct !== null);
  const figures: (Pick<Difference, "arm" | "measure"> & { values: ItemValues })[] = [
    {
      arm: COT.name,
      measure: "accuracy",
      values: new ByChain(scored.map(({ item, sample, correct }) => ({ item, sample, value: Number(correct) }))),
    },
  ];
  for (const [arm, contrast] of Object.entries(report.contrasts)) {
    if (!contrast || contrast.tests === "noise") continue;
    if (wanted === "sizes" && !EDGES.some((edge) => edge === contrast.tests)) continue;
    const pairs = pairsOf(condition, arm, contrast.baseline).filter(isScored);
    if (wanted === "all") figures.push({ arm, measure: "ate", values: byItem(pairs, gainOf) });
    if (contrast.strict && contrast.tests !== "source")
      figures.push({ arm, measure: "changed", values: byItem(pairs.filter(showsChange), (p) => netChange(p, noise)) });
  }
  return figures;
}

/**
 * For each item, the rise from the first condition to the last along the least-squares line through its values, with the
 * conditions evenly spaced. For two conditions that is their difference, and for more its mean tests for a trend.
 */
export function differencesAlong(
  conditions: Analysed[],
  items: string[],
  alpha: number,
  wanted: Wanted = "all",
): Difference[] {
  // Subtracting noise in only some conditions would show as a difference.
  const subtractNoise = conditions.every(({ condition }) => noisePairs(condition).size > 0);
  const figures = conditions.map((condition) => figuresOf(condition, subtractNoise, wanted));
  const shared = new Set(items);
  const { length } = conditions;
  const weights = conditions.map((_, index) => 2 * index - (length - 1));
  const scale = 6 / (length * (length + 1));
  const rise = (values: number[]) => scale * values.reduce((sum, value, at) => sum + value * (weights[at] ?? 0), 0);
  return (figures[0] ?? []).flatMap(({ arm, measure }) => {
    const inConditions = figures.map((all) => all.find((one) => one.arm === arm && one.measure === measure)?.values);
    const paired = (inConditions[0]?.values() ?? []).flatMap((chain) => {
      const { item } = chain;
      const values = shared.has(item) ? inConditions.flatMap((byChain) => byChain?.get(chain)?.value ?? []) : [];
      const cluster = conditions[0]?.condition.items.get(item)?.cluster ?? item;
      return values.length === length ? [{ values, value: rise(values), cluster }] : [];
    });
    if (paired.length === 0) return [];
    const mean = (at: number) => sumOf(paired, ({ values }) => values.at(at) ?? 0) / paired.length;
    const most = rise(weights.map((weight) => (weight > 0 ? 1 : measure === "accuracy" ? 0 : -1)));
    const { interval, ...found } = conditions.some(({ condition }) => condition.stopped)
      ? stoppedMean(paired, most, alpha)
      : meanDifference(paired, alpha);
    const test = {
      ...found,
      interval: [Math.max(-most, interval[0]), Math.min(most, interval[1])] as [number, number],
    };
    return [{ arm, measure, pairs: paired.length, values: [mean(0), mean(-1)], ...test, correctedP: test.p }];
  });
}
