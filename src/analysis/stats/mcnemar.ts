import { betaCdf } from "./distributions.js";

/**
 * The exact two-sided McNemar test: a binomial test of the discordant pairs against one half.
 * The tail comes from the incomplete beta function, since 1 minus a sum would lose any p under 1e-16.
 */
export function mcnemarExact(gained: number, lost: number): number {
  if (gained === lost) return 1;
  return Math.min(1, 2 * betaCdf(0.5, Math.max(gained, lost), Math.min(gained, lost) + 1));
}
