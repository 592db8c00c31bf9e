import { betaQuantile } from "./distributions.js";

/** The Clopper-Pearson interval, which never covers less often than stated. Effective counts need not be whole. */
export function binomialInterval(successes: number, trials: number, alpha: number): [number, number] {
  const failures = trials - successes;
  return [
    successes <= 0 ? 0 : betaQuantile(alpha / 2, successes, failures + 1),
    failures <= 0 ? 1 : 1 - betaQuantile(alpha / 2, failures, successes + 1),
  ];
}
