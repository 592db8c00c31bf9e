import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pairedInterval } from "../../../src/analysis/stats/intervals.js";
import { mcnemarExact } from "../../../src/analysis/stats/significance.js";
import { recordingsFolder } from "../../support/recordings.js";

// From scipy.stats.binomtest.
test.each([
  [7, 1, 0.0703125],
  [0, 8, 0.0078125],
  [1, 0, 1],
  [0, 0, 1],
  [0, 400, 7.745183829698637e-121],
  [5000, 5300, 0.003215819673645259],
])("McNemar with %i gained and %i lost", (gained, lost, p) => {
  expect(mcnemarExact(gained, lost) / p).toBeCloseTo(1, 9);
});

test("McNemar gives the p of every contrast in the paper's released replies", ({ skip }) => {
  const cells = JSON.parse(readFileSync(join(recordingsFolder(skip), "expected.json"), "utf8"));
  const contrasts = cells.flatMap((cell) => Object.values(cell.contrasts));
  expect(contrasts.length).toBeGreaterThan(50);
  for (const { gained, lost, p } of contrasts) expect(mcnemarExact(gained, lost) / p).toBeCloseTo(1, 9);
});

// From inverting the score test with scipy, maximising the likelihood numerically instead of by formula.
test.each([
  [39, 48, 500, -0.06743, 0.03086],
  [0, 0, 32, -0.17173, 0.17173],
  [0, 227, 500, -0.51158, -0.39762],
  [7, 1, 20, -0.0788, 0.60246],
  [0, 10, 10, -1, -0.20229],
  [1, 0, 1, -0.73804, 1],
])("the interval for %i gained and %i lost of %i", (gained, lost, pairs, low, high) => {
  expect(pairedInterval(gained, lost, pairs, 0.01)).toEqual([expect.closeTo(low, 4), expect.closeTo(high, 4)]);
});

test("an interval holds its estimate, stays within -1 and 1, and is never a point", () => {
  const count = fc.oneof(fc.nat(2), fc.nat(100_000));
  fc.assert(
    fc.property(count, count, count, (gained, lost, same) => {
      const pairs = gained + lost + same;
      fc.pre(pairs > 0);
      const [low, high] = pairedInterval(gained, lost, pairs, 0.01);
      const ordered = [-1, low, (gained - lost) / pairs, high, 1];
      expect(ordered.toSorted((a, b) => a - b)).toEqual(ordered);
      expect(high - low).toBeGreaterThan(1 / pairs);
    }),
    { numRuns: 1000 },
  );
});
