import { binomialInterval } from "./binomial-interval.js";
import { type Clustered, clusterSpread, sumOf } from "./clusters.js";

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
