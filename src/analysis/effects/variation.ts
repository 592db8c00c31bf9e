import { COT } from "../../design/arms.js";
import { type Condition, trialsIn } from "../observations.js";
import { sumOf } from "../stats/clusters.js";
import { isChanged, isLost, whyLeftOut } from "./change.js";
import { pairsOf } from "./pairs.js";

/** How an outcome of yes or no varies among an item's samples. */
export interface Variation {
  arm: string;
  /** Whether the arm's answer is right, or whether it differs from its baseline's. */
  outcome: "correct" | "changed";
  /** Items with two or more samples of it. */
  items: number;
  /** Those of them whose samples disagree. */
  mixedItems: number;
  /** The share of its variance that lies within items, and not between them. Null if it does not vary. */
  withinItems: number | null;
}

export interface SampleReport {
  /** The most that an item has. */
  perItem: number;
  variation: Variation[];
}

function variationOf(outcomes: [item: string, holds: boolean][]): Omit<Variation, "arm" | "outcome"> {
  const byItem = new Map<string, { n: number; yes: number }>();
  for (const [item, holds] of outcomes) {
    const { n, yes } = byItem.get(item) ?? { n: 0, yes: 0 };
    byItem.set(item, { n: n + 1, yes: yes + Number(holds) });
  }
  const items = [...byItem.values()].filter(({ n }) => n > 1).sort((a, b) => a.n - b.n || a.yes - b.yes);
  // A variance is half the chance that two draws disagree: here two of one item, and two of different items.
  const within = sumOf(items, ({ n, yes }) => (yes * (n - yes)) / (n * (n - 1))) / items.length;
  const [yeses, noes] = [sumOf(items, ({ n, yes }) => yes / n), sumOf(items, ({ n, yes }) => 1 - yes / n)];
  const across = yeses * noes - sumOf(items, ({ n, yes }) => (yes / n) * (1 - yes / n));
  const total = across / (items.length * (items.length - 1));
  return {
    items: items.length,
    mixedItems: items.filter(({ n, yes }) => yes > 0 && yes < n).length,
    withinItems: items.length > 1 && total > 0 ? Math.min(1, within / total) : null,
  };
}

export function sampleReport(condition: Condition): SampleReport | undefined {
  if (!condition.samples) return undefined;
  const marks = trialsIn(condition, COT.name).filter(({ correct }) => correct !== null);
  const variation: Variation[] = [
    { arm: COT.name, outcome: "correct", ...variationOf(marks.map(({ item, correct }) => [item, !!correct])) },
  ];
  for (const { name, baseline, tests } of condition.design) {
    if (!baseline || (tests !== "reasoning" && tests !== "instruction")) continue;
    const pairs = pairsOf(condition, name, baseline).filter((pair) => !whyLeftOut(name, pair) && !isLost(pair));
    variation.push({ arm: name, outcome: "changed", ...variationOf(pairs.map((p) => [p.item, isChanged(p)])) });
  }
  return { perItem: condition.samples, variation: variation.filter(({ items }) => items > 0) };
}
