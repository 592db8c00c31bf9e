import { bisect } from "simple-statistics";
import { normalQuantile } from "./distributions.js";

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
