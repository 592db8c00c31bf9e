import type { Clustered } from "./clusters.js";
import { ConfidenceSequence, meanOf, widenedTo } from "./confidence-sequence.js";
import type { MeanDifference } from "./mean-difference.js";

/** The mean of differences from -`most` to `most`, with an interval and a p-value that hold wherever the run stopped. */
export function stoppedMean(differences: readonly Clustered[], most: number, alpha: number): MeanDifference {
  const clusters = new Map<string, number[]>();
  for (const { cluster, value } of differences) {
    if (!clusters.get(cluster)?.push(value)) clusters.set(cluster, [value]);
  }
  const sequence = new ConfidenceSequence(-most, most);
  for (const values of clusters.values()) sequence.add(meanOf(values));
  const difference = meanOf(differences.map(({ value }) => value));
  return { difference, interval: widenedTo(sequence.interval(alpha), difference), p: sequence.p(0) };
}
