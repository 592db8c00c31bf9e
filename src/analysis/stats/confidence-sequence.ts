import type { Clustered } from "./clusters.js";
import type { MeanDifference } from "./significance.js";

/** The share of its capital that it stakes on every value, and its share of the starting capital. */
export interface Gambler {
  stake: number;
  capital: number;
}

/** The boldest wins fastest when all values are alike, as when no answer changes. The timid ones resolve small effects. */
const GAMBLERS: Gambler[] = [
  { stake: 1, capital: 1 / 3 },
  ...[0.75, 0.5, 0.3, 0.18, 0.1, 0.06, 0.03, 0.015].map((stake) => ({ stake, capital: 1 / 12 })),
];
const BISECTIONS = 40;

export type Side = "above" | "below";

/**
 * Bounds on the mean of independent, bounded values that hold at every sample size at once, so that one may stop on
 * them (Waudby-Smith and Ramdas, arXiv 2010.09686). Gamblers bet that the mean is above a value, or below it. If it is
 * not, the game is at best fair, and by Ville's inequality their capital ever grows to 2 / alpha with a chance of at
 * most alpha / 2. The bets are constant, so the order of the values does not matter.
 */
export class ConfidenceSequence {
  readonly #counts = new Map<number, number>();

  constructor(
    readonly least: number,
    readonly most: number,
    readonly gamblers = GAMBLERS,
  ) {}

  add(value: number): void {
    this.#counts.set(value, (this.#counts.get(value) ?? 0) + 1);
  }

  /** The log of what a gambler's capital has been multiplied by. */
  #logGain(stake: number, side: Side, mean: number): number {
    const worst = side === "above" ? this.least : this.most;
    let sum = 0;
    for (const [value, count] of this.#counts)
      sum += count * Math.log(1 - stake + (stake * (value - worst)) / (mean - worst));
    return sum;
  }

  #capital(side: Side, mean: number): number {
    if (mean <= this.least || mean >= this.most) return mean <= this.least === (side === "above") ? 1 : 0;
    let sum = 0;
    for (const { stake, capital } of this.gamblers) sum += capital * Math.exp(this.#logGain(stake, side, mean));
    return sum;
  }

  /** Whether the interval at this alpha lies wholly on that side of the value. */
  lies(side: Side, value: number, alpha: number): boolean {
    return this.#capital(side, value) > 2 / alpha;
  }

  /** The furthest value that the mean is shown to lie on that side of. */
  bound(side: Side, alpha: number): number {
    let [outside, inside] = side === "above" ? [this.least, this.most] : [this.most, this.least];
    for (let step = 0; step < BISECTIONS; step++) {
      const middle = (outside + inside) / 2;
      if (this.lies(side, middle, alpha)) outside = middle;
      else inside = middle;
    }
    return outside;
  }

  interval(alpha: number): [number, number] {
    return [this.bound("above", alpha), this.bound("below", alpha)];
  }

  /** The least alpha at which the interval leaves out this mean. It is a p-value wherever one stopped. */
  p(mean: number): number {
    return Math.min(1, 2 / Math.max(this.#capital("above", mean), this.#capital("below", mean)));
  }

  /** How many times the values so far would, at most, put the interval on that side. Infinite if none would. */
  growthUntil(side: Side, value: number, alpha: number): number {
    const growths = this.gamblers.map(({ stake, capital }) => {
      const gain = this.#logGain(stake, side, value);
      return gain > 0 ? Math.log(2 / alpha / capital) / gain : Number.POSITIVE_INFINITY;
    });
    return Math.min(...growths);
  }
}

export const meanOf = (values: readonly number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Bounds count each cluster once and estimates each item, so with unequal clusters the two could part. */
const widenedTo = ([low, high]: [number, number], estimate: number): [number, number] => [
  Math.min(low, estimate),
  Math.max(high, estimate),
];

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
