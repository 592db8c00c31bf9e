import { bisect } from "simple-statistics";
import { type Clustered, clusterSpread, sumOf } from "./clusters.js";
import { betaQuantile, normalQuantile } from "./distributions.js";

/** The Clopper-Pearson interval, which never covers less often than stated. Effective counts need not be whole. */
export function binomialInterval(successes: number, trials: number, alpha: number): [number, number] {
  const failures = trials - successes;
  return [
    successes <= 0 ? 0 : betaQuantile(alpha / 2, successes, failures + 1),
    failures <= 0 ? 1 : 1 - betaQuantile(alpha / 2, failures, successes + 1),
  ];
}

/** How often values of -1, 0 or 1 go each way, and how many independent items they are worth. */
export interface NetRate {
  up: number;
  down: number;
  effectiveN: number;
}

// A few changed answers cannot show whether clusters change as one, so the estimate starts from this many that do.
const ASSUMED_CLUSTERS = 4;

export function netRate(values: readonly Clustered[]): NetRate {
  const { n, valueSquares, clusterSquares, typicalSize } = clusterSpread(values);
  const designEffect =
    (clusterSquares + ASSUMED_CLUSTERS * typicalSize ** 2) / (valueSquares + ASSUMED_CLUSTERS * typicalSize);
  return {
    up: sumOf(values, ({ value }) => Number(value > 0)) / n,
    down: sumOf(values, ({ value }) => Number(value < 0)) / n,
    effectiveN: n / Math.min(typicalSize, Math.max(1, designEffect)),
  };
}

/**
 * An interval for `up` less `down`. Each share gets an exact interval at the effective size (Korn and Graubard), and the
 * two are combined by the square-and-add method (MOVER). If `canFall` is false, `down` is known to be 0.
 */
export function netRateInterval({ up, down, effectiveN }: NetRate, alpha: number, canFall = true): [number, number] {
  const [upLow, upHigh] = binomialInterval(up * effectiveN, effectiveN, alpha);
  if (!canFall) return [upLow, upHigh];
  const [downLow, downHigh] = binomialInterval(down * effectiveN, effectiveN, alpha);
  // An item cannot go both ways, so the two shares are negatively correlated.
  const opposition = up * down === 0 ? 0 : Math.sqrt((up * down) / ((1 - up) * (1 - down)));
  const combined = (a: number, b: number) => Math.sqrt(a ** 2 + b ** 2 + 2 * opposition * a * b);
  return [
    Math.max(-1, up - down - combined(up - upLow, downHigh - down)),
    Math.min(1, up - down + combined(upHigh - up, down - downLow)),
  ];
}

function lowerBound(gained: number, lost: number, pairs: number, z: number): number {
  if (lost === pairs) return -1;
  // Tango's score statistic, less z, multiplied through by its standard error so that it is finite at both ends.
  const excess = (difference: number) => {
    const linear = -gained - lost + (2 * pairs - gained + lost) * difference;
    const constant = -lost * difference * (1 - difference);
    const lostShare = (Math.sqrt(Math.max(0, linear ** 2 - 8 * pairs * constant)) - linear) / (4 * pairs);
    const variance = pairs * (2 * lostShare + difference * (1 - difference));
    return gained - lost - pairs * difference - z * Math.sqrt(Math.max(0, variance));
  };
  // With no spread in the data, the estimate itself is a root too. The search stops just short of it.
  return bisect(excess, -1, (gained - lost) / pairs - 1e-12, 100, 1e-12);
}

/**
 * Tango's score interval for a difference of paired proportions (Statistics in Medicine 17, 1998).
 * Unlike Wald's, it does not shrink to a point when no pair is discordant.
 */
export function pairedInterval(gained: number, lost: number, pairs: number, alpha: number): [number, number] {
  const z = normalQuantile(1 - alpha / 2);
  return [lowerBound(gained, lost, pairs, z), -lowerBound(lost, gained, pairs, z)];
}
