import { COT } from "../../design/arms.js";
import { netChange, noisePairs, showsChange } from "../effects/change.js";
import { gainOf, isScored, type Pair, pairsOf } from "../effects/pairs.js";
import { sumOf } from "../stats/clusters.js";
import { type MeanDifference, meanDifference } from "../stats/mean-difference.js";
import { stoppedMean } from "../stats/stopped-mean.js";
import type { Entry } from "./entries.js";

/** How one figure differs between two cells, on the items that have it in both. */
export interface Difference extends MeanDifference {
  arm: string;
  /** The arm's accuracy, its effect on accuracy, or its strict effect: changed answers less noise. */
  measure: "accuracy" | "ate" | "changed";
  pairs: number;
  /** The figure in the earlier and the later cell. */
  values: [number, number];
  /** By Holm's method, over all the differences in the comparison. */
  correctedP: number;
}

type Analysed = Pick<Entry, "cell" | "report">;

/** An item's part in a figure, if it has one. */
type ItemValues = Map<string, number>;

const byItem = (pairs: Pair[], value: (pair: Pair) => number): ItemValues =>
  new Map(pairs.map((pair) => [pair.item, value(pair)]));

function figuresOf({ cell, report }: Analysed, subtractNoise: boolean) {
  const noise = subtractNoise ? noisePairs(cell) : new Map();
  const scored = [...(cell.arms.get(COT.name) ?? [])].filter(([, { correct }]) => correct !== null);
  const figures: (Pick<Difference, "arm" | "measure"> & { values: ItemValues })[] = [
    {
      arm: COT.name,
      measure: "accuracy",
      values: new Map(scored.map(([item, { correct }]) => [item, Number(correct)])),
    },
  ];
  for (const [arm, contrast] of Object.entries(report.contrasts)) {
    if (!contrast || contrast.tests === "noise") continue;
    const pairs = pairsOf(cell, arm, contrast.baseline).filter(isScored);
    figures.push({ arm, measure: "ate", values: byItem(pairs, gainOf) });
    if (contrast.strict)
      figures.push({ arm, measure: "changed", values: byItem(pairs.filter(showsChange), (p) => netChange(p, noise)) });
  }
  return figures;
}

export function differencesBetween(from: Analysed, to: Analysed, items: string[], alpha: number): Difference[] {
  // Subtracting noise on one side only would show as a difference.
  const subtractNoise = [from, to].every(({ cell }) => noisePairs(cell).size > 0);
  const later = figuresOf(to, subtractNoise);
  return figuresOf(from, subtractNoise).flatMap(({ arm, measure, values }) => {
    const others = later.find((figure) => figure.arm === arm && figure.measure === measure)?.values;
    const paired = items.flatMap((item) => {
      const [before, after] = [values.get(item), others?.get(item)];
      if (before === undefined || after === undefined) return [];
      return [{ before, after, value: after - before, cluster: from.cell.items.get(item)?.cluster ?? item }];
    });
    if (paired.length === 0) return [];
    const mean = (side: "before" | "after") => sumOf(paired, (pair) => pair[side]) / paired.length;
    const most = measure === "accuracy" ? 1 : 2;
    const { interval, ...found } =
      from.cell.stopped || to.cell.stopped ? stoppedMean(paired, most, alpha) : meanDifference(paired, alpha);
    const test = {
      ...found,
      interval: [Math.max(-most, interval[0]), Math.min(most, interval[1])] as [number, number],
    };
    return [
      { arm, measure, pairs: paired.length, values: [mean("before"), mean("after")], ...test, correctedP: test.p },
    ];
  });
}
