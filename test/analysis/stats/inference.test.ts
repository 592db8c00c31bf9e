import { expect, test } from "vitest";
import { cohensKappa } from "../../../src/analysis/reasoning-table.js";
import { binomialInterval } from "../../../src/analysis/stats/intervals.js";
import { smallestAccuracyEffect, smallestChangeRate } from "../../../src/analysis/stats/power.js";
import { holm, meanDifference, signFlipExact } from "../../../src/analysis/stats/significance.js";

const times = (count, value) => Array(count).fill(value);
const near = (values) => values.map((value) => expect.closeTo(value, 10));

// From scipy.stats.beta.ppf.
test.each([
  [0, 500, 0.0025, [0, 0.01328025232043572]],
  [9, 496, 0.0025, [0.0051373177899076755, 0.044359346503081404]],
  [2.5, 61.3, 0.01, [0.0033944563025082993, 0.15541669114305484]],
  [32, 32, 0.005, [0.8292502770175191, 1]],
])("the exact interval for %d of %d", (successes, trials, alpha, interval) => {
  expect(binomialInterval(successes, trials, alpha)).toEqual(near(interval));
});

// The next three are from statsmodels: multipletests, mcnemar with its correction, and cohens_kappa.
test("Holm's correction", () => {
  expect(holm([0.01, 0.04, 0.03, 0.005, 0.9])).toEqual(near([0.04, 0.09, 0.09, 0.025, 0.9]));
});

test("without clusters, the test of a difference is McNemar's", () => {
  const values = [...times(30, 1), ...times(12, -1), ...times(58, 0)];
  const testOf = (clusterOf) =>
    meanDifference(
      values.map((value, index) => ({ value, cluster: clusterOf(index) })),
      0.01,
    );
  expect(testOf(String)).toMatchObject({ difference: 0.18, p: expect.closeTo(0.008711912962379598, 10) });
  expect(testOf((index) => String(Math.floor(index / 6))).p).toBeGreaterThan(0.2);
});

test("Cohen's kappa", () => {
  const marks = [
    ...times(20, [true, true]),
    ...times(5, [true, false]),
    ...times(10, [false, true]),
    ...times(15, [false, false]),
  ];
  expect(cohensKappa(marks)).toBeCloseTo(0.4, 10);
  expect(cohensKappa(times(5, [true, true]))).toBeNull();
});

// Summing scipy.stats.binom gives a power just over 0.8 at each of these, and under it one step lower.
test("the smallest effects that 500 items detect", () => {
  expect(smallestAccuracyEffect(500, 0, 0.01)).toBe(0.0204);
  expect(smallestAccuracyEffect(500, 0.05, 0.01)).toBe(0.0625);
  expect(smallestChangeRate(500, 0.05, 0.005, false)).toBe(0.092);
  expect(smallestAccuracyEffect(7, 0, 0.01)).toBeNull();
});

test("the exact sign-flip test counts the ways to sign the totals", () => {
  // Of the 16 ways to sign 1, 2, 3 and 4, two reach 8 or more, and two -8 or less.
  expect([signFlipExact([-1, 2, 3, 4, 0]), signFlipExact([2, 2, 2]), signFlipExact([0])]).toEqual([4 / 16, 2 / 8, 1]);
});
