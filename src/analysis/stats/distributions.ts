import { createRequire } from "node:module";
import { gammaln } from "simple-statistics";

// From Cephes, which scipy long used. simple-statistics has no beta function, and its erf loses digits in the tail.

// Its CommonJS build is ready at once, where the ES module must be awaited. Its exports leave its types out of reach.
const cephes: {
  erfc(x: number): number;
  ndtri(p: number): number;
  incbet(a: number, b: number, x: number): number;
} = createRequire(import.meta.url)("cephes");

/** Cephes throws where the result is too small for a double. */
export const erfc = (x: number): number => (x < 26.6 ? cephes.erfc(x) : 0);

export const normalQuantile = (p: number): number => cephes.ndtri(p);

/** `b` must be 1 or more. */
export function betaCdf(x: number, a: number, b: number): number {
  if (a >= 1) return cephes.incbet(a, b, x);
  // With a small `a` and `b` near 170, Cephes overflows and gives 0. This steps to a + 1 (DLMF 8.17.20).
  const logStep = a * Math.log(x) + b * Math.log1p(-x) + gammaln(a + b) - gammaln(a + 1) - gammaln(b);
  return cephes.incbet(a + 1, b, x) + Math.exp(logStep);
}

const STEPS = 2 ** 52;

/** By bisection, since Cephes' own inverse stops far from the root for large counts and a small `p`. */
export const betaQuantile = (p: number, a: number, b: number): number =>
  (smallestEnough(0, STEPS, (step) => betaCdf(step / STEPS, a, b) >= p) ?? STEPS) / STEPS;

/** The smallest whole number from `least` to `most` that is enough, given that every larger one is too. */
export function smallestEnough(least: number, most: number, isEnough: (value: number) => boolean): number | null {
  if (least > most || !isEnough(most)) return null;
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (isEnough(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
