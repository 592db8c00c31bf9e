import { betaCdf, smallestEnough } from "./distributions.js";
import { binomialInterval, netRateInterval } from "./intervals.js";
import { mcnemarExact } from "./significance.js";

export const POWER = 0.8;
/** Effects are searched in steps of one in this many. */
const STEPS = 10_000;

/** The chance of `least` or more successes. */
function upperTail(least: number, trials: number, chance: number): number {
  if (least <= 0) return 1;
  return least > trials ? 0 : betaCdf(chance, least, trials - least + 1);
}

function smallestShare(most: number, powerAt: (share: number) => number): number | null {
  const steps = smallestEnough(1, Math.floor(most * STEPS), (step) => powerAt(step / STEPS) >= POWER);
  return steps === null ? null : steps / STEPS;
}

/** The exact McNemar test's power, summed over the likely numbers of discordant pairs. */
function mcnemarPower(pairs: number, effect: number, against: number, alpha: number): number {
  const discordance = effect + 2 * against;
  const reach = 6 * Math.sqrt(pairs * discordance * (1 - discordance)) + 3;
  const [fewest, most] = [Math.max(1, Math.floor(pairs * discordance - reach)), pairs * discordance + reach];
  let power = 0;
  for (let flips = fewest; flips <= Math.min(pairs, most); flips++) {
    const needed = smallestEnough(Math.ceil(flips / 2), flips, (one) => mcnemarExact(one, flips - one) < alpha);
    const chance = upperTail(flips, pairs, discordance) - upperTail(flips + 1, pairs, discordance);
    if (needed !== null) power += chance * upperTail(needed, flips, (effect + against) / discordance);
  }
  return power;
}

/** The smallest change in accuracy that the test finds, when a further share `against` flips in each direction. */
export const smallestAccuracyEffect = (pairs: number, against: number, alpha: number) =>
  smallestShare(1 - 2 * against, (effect) => mcnemarPower(pairs, effect, against, alpha));

/** The smallest share of changed answers whose interval lies above the margin, when `repeat` shows no noise. */
export function smallestChangeRate(n: number, margin: number, alpha: number, noiseMeasured: boolean): number | null {
  const isAbove = (changed: number) =>
    netRateInterval({ up: changed / n, down: 0, effectiveN: n }, alpha, noiseMeasured)[0] > margin;
  const needed = smallestEnough(1, n, isAbove);
  return needed === null ? null : smallestShare(1, (rate) => upperTail(needed, n, rate));
}

/** The fewest independent items whose interval lies below the margin, when no answer changes. */
export const itemsToRuleOut = (margin: number, alpha: number) =>
  smallestEnough(1, 2 ** 31, (n) => binomialInterval(0, n, alpha)[1] < margin) ?? Number.POSITIVE_INFINITY;
