import { type Clustered, clusterSpread, sumOf } from "./clusters.js";
import { erfc, normalQuantile } from "./distributions.js";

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
