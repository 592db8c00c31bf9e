import { ALPHA } from "../../analysis/effects/contrast.js";
import type { StrictRule } from "../../analysis/options.js";
import { clusterSpread } from "../../analysis/stats/clusters.js";
import { itemsToRuleOut, smallestAccuracyEffect, smallestChangeRate } from "../../analysis/stats/power.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import type { Arm, Edge } from "../../design/arms.js";
import { askedOf, type Item } from "../../tasks/item.js";

/** The share of items assumed to flip in each direction besides the effect. */
export const TWO_WAY_FLIPS = 0.05;

/** The smallest effects that a task's items would show. Null where even the largest would not. */
export interface Sensitivity {
  task: string;
  items: number;
  /** What the items are worth if those that share a context behave as one. */
  independentItems: number;
  paper: { oneWay: number | null; twoWay: number | null };
  strict: { edge: Edge; present: number | null; itemsForAbsent: number }[];
}

export function sensitivityOf(task: string, items: Item[], arms: Arm[], { margin, alpha }: StrictRule): Sensitivity {
  const { typicalSize } = clusterSpread(items.map((item) => ({ value: 0, cluster: askedOf(item).cluster ?? item.id })));
  // A context that all items share makes no clusters.
  const clusterSize = typicalSize === items.length ? 1 : typicalSize;
  const independentItems = Math.floor(items.length / clusterSize);
  const noiseMeasured = arms.some(({ tests }) => tests === "noise");
  return {
    task,
    items: items.length,
    independentItems,
    paper: {
      oneWay: smallestAccuracyEffect(items.length, 0, ALPHA),
      twoWay: smallestAccuracyEffect(items.length, TWO_WAY_FLIPS, ALPHA),
    },
    strict: EDGES.flatMap((edge) => {
      if (!arms.some(({ tests }) => tests === edge)) return [];
      const present = smallestChangeRate(independentItems, margin, alpha, noiseMeasured);
      return [{ edge, present, itemsForAbsent: Math.ceil(itemsToRuleOut(margin, alpha) * clusterSize) }];
    }),
  };
}
