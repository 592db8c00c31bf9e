import { expect, test } from "vitest";
import { ConfidenceSequence } from "../../../src/analysis/stats/confidence-sequence.js";

function sequenceOf(least, counts) {
  const sequence = new ConfidenceSequence(least, 1);
  for (const [value, count] of counts) for (let added = 0; added < count; added++) sequence.add(value);
  return sequence;
}

/** The exact chance that the interval ever lies on one side of the true rate, looking after each of `most` coin flips. */
function chanceOfEver(side, least, rate, alpha, most) {
  let [paths, crossed] = [[1], 0];
  for (let flips = 1; flips <= most; flips++) {
    paths = [...paths, 0].map((chance, ones) => chance * (1 - rate) + (paths[ones - 1] ?? 0) * rate);
    for (const [ones, chance] of paths.entries()) {
      const counts = new Map().set(1, ones).set(0, flips - ones);
      if (chance < 1e-15 || !sequenceOf(least, counts).lies(side, rate, alpha)) continue;
      crossed += chance;
      paths[ones] = 0;
    }
  }
  return crossed;
}

test.each([
  ["above", 0, 0.05],
  ["below", 0, 0.05],
  ["above", -1, 0.5],
  ["below", -1, 0.5],
])("the interval is ever wrongly %s the mean with a chance under alpha / 2 (from %d, mean %d)", (side, least, rate) => {
  const chance = chanceOfEver(side, least, rate, 0.1, 120);
  expect(chance).toBeLessThan(0.05);
  expect(chance).toBeGreaterThan(0.005);
});

test("the interval, the test and the p-value agree", () => {
  const sequence = sequenceOf(-1, new Map().set(1, 30).set(0, 60).set(-1, 5).set(0.5, 5));
  const [low, high] = sequence.interval(0.01);
  expect(low < 0.275 && high > 0.275).toBe(true);
  expect([low - 1e-6, low + 1e-6].map((mean) => sequence.lies("above", mean, 0.01))).toEqual([true, false]);
  expect([high - 1e-6, high + 1e-6].map((mean) => sequence.lies("below", mean, 0.01))).toEqual([false, true]);
  expect([sequence.p(low), sequence.p(high), sequence.p(0.275)]).toEqual([
    expect.closeTo(0.01, 6),
    expect.closeTo(0.01, 6),
    1,
  ]);
  expect(sequence.growthUntil("above", high, 0.01)).toBe(Number.POSITIVE_INFINITY);
});

test("with no values, or all at one end, it reaches the ends", () => {
  expect(sequenceOf(-1, []).interval(0.01)).toEqual([-1, 1]);
  expect(sequenceOf(0, [[1, 5000]]).interval(0.01)).toEqual([expect.closeTo(0.9987, 4), 1]);
});
