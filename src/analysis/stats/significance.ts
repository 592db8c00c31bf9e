import { type Clustered, clusterSpread, sumOf } from "./clusters.js";
import { betaCdf, erfc, normalQuantile } from "./distributions.js";

/**
 * The exact two-sided McNemar test: a binomial test of the discordant pairs against one half.
 * The tail comes from the incomplete beta function, since 1 minus a sum would lose any p under 1e-16.
 */
export function mcnemarExact(gained: number, lost: number): number {
  if (gained === lost) return 1;
  return Math.min(1, 2 * betaCdf(0.5, Math.max(gained, lost), Math.min(gained, lost) + 1));
}

export interface MeanDifference {
  difference: number;
  interval: [number, number];
  p: number;
}

/** The mean of paired differences that are small whole numbers, mostly 0, and may come in clusters. */
export function meanDifference(differences: readonly Clustered[], alpha: number): MeanDifference {
  const { n, mean, totals, clusterSquares, typicalSize } = clusterSpread(differences);
  const z = normalQuantile(1 - alpha / 2);
  // As in Wilson's interval, z² imagined differences keep it from shrinking to a point when few items differ.
  const halfWidth = (z * Math.sqrt(clusterSquares + (z * typicalSize) ** 2)) / n;

  // The sign-flip test on cluster totals, by its normal approximation with a continuity correction.
  const excess = Math.abs(sumOf(totals, (total) => total)) - 1;
  const p = excess <= 0 ? 1 : erfc(excess / Math.sqrt(2 * sumOf(totals, (total) => total ** 2)));
  return { difference: mean, interval: [mean - halfWidth, mean + halfWidth], p };
}

const MOST_STEPS = 5e6;

/** The exact two-sided sign-flip test on whole numbers, which for -1, 0 and 1 is McNemar's. Nothing if it would be slow. */
export function signFlipExact(totals: readonly number[]): number | undefined {
  const sizes = totals.map(Math.abs).filter((size) => size > 0);
  const [all, gained] = [sumOf(sizes, (size) => size), sumOf(totals, (total) => Math.max(0, total))];
  if (sizes.every((size) => size === sizes[0])) {
    const gains = totals.filter((total) => total > 0).length;
    return mcnemarExact(gains, sizes.length - gains);
  }
  const fewer = Math.min(gained, all - gained);
  if (!sizes.every(Number.isInteger) || sizes.length * fewer > MOST_STEPS) return undefined;
  // The chance of each sum on the lighter side, up to the one that was seen.
  const chances = new Float64Array(fewer + 1);
  chances[0] = 1;
  for (const size of sizes)
    for (let sum = fewer; sum >= 0; sum--) chances[sum] = ((chances[sum] ?? 0) + (chances[sum - size] ?? 0)) / 2;
  return Math.min(1, 2 * chances.reduce((sum, chance) => sum + chance, 0));
}

/** Holm's adjusted p-values, in the order given. They hold whatever the dependence between the tests. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let floor = 0;
  for (const [rank, [index, p]] of [...pValues.entries()].sort(([, a], [, b]) => a - b).entries()) {
    floor = Math.max(floor, Math.min(1, (pValues.length - rank) * p));
    adjusted[index] = floor;
  }
  return adjusted;
}
