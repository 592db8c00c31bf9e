import { COT } from "../../design/arms.js";
import type { Chain } from "../../design/trial.js";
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

type Outcome = { chain: Chain; holds: boolean };

function byItem(outcomes: Outcome[]): Map<string, { n: number; yes: number }> {
  const counts = new Map<string, { n: number; yes: number }>();
  for (const { chain, holds } of outcomes) {
    const { n, yes } = counts.get(chain.item) ?? { n: 0, yes: 0 };
    counts.set(chain.item, { n: n + 1, yes: yes + Number(holds) });
  }
  return counts;
}

export const mixedItems = (outcomes: Outcome[]) =>
  new Set([...byItem(outcomes)].flatMap(([item, { n, yes }]) => (yes > 0 && yes < n ? item : [])));

function variationOf(outcomes: Outcome[]): Omit<Variation, "arm" | "outcome"> {
  const items = [...byItem(outcomes).values()].filter(({ n }) => n > 1).sort((a, b) => a.n - b.n || a.yes - b.yes);
  // A variance is half the chance that two draws disagree: here two of one item, and two of different items.
  const within = sumOf(items, ({ n, yes }) => (yes * (n - yes)) / (n * (n - 1))) / items.length;
  const [yeses, noes] = [sumOf(items, ({ n, yes }) => yes / n), sumOf(items, ({ n, yes }) => 1 - yes / n)];
  const across = yeses * noes - sumOf(items, ({ n, yes }) => (yes / n) * (1 - yes / n));
  const total = across / (items.length * (items.length - 1));
  return {
    items: items.length,
    mixedItems: mixedItems(outcomes).size,
    withinItems: items.length > 1 && total > 0 ? Math.min(1, within / total) : null,
  };
}

export function sampledOutcomes(
  condition: Condition,
): (Pick<Variation, "arm" | "outcome"> & { outcomes: Outcome[] })[] {
  if (!condition.samples) return [];
  const marks = trialsIn(condition, COT.name).filter(({ correct }) => correct !== null);
  const changes = condition.design.flatMap(({ name, baseline, tests }) => {
    if (!baseline || (tests !== "reasoning" && tests !== "instruction")) return [];
    const pairs = pairsOf(condition, name, baseline).filter((pair) => !whyLeftOut(name, pair) && !isLost(pair));
    const outcomes = pairs.map((chain) => ({ chain, holds: isChanged(chain) }));
    return { arm: name, outcome: "changed" as const, outcomes };
  });
  const outcomes = marks.map((chain) => ({ chain, holds: !!chain.correct }));
  return [{ arm: COT.name, outcome: "correct", outcomes }, ...changes];
}

export function sampleReport(condition: Condition): SampleReport | undefined {
  if (!condition.samples) return undefined;
  const variation = sampledOutcomes(condition).map(({ outcomes, ...about }) => ({
    ...about,
    ...variationOf(outcomes),
  }));
  return { perItem: condition.samples, variation: variation.filter(({ items }) => items > 0) };
}
