import fc from "fast-check";
import { expect, test } from "vitest";
import { normaliseFraction } from "../../../src/tasks/answers/fractions.js";

test.each([
  [3n, 4n, "0.75"],
  [2n, 6n, "1/3"],
  [-2n, 6n, "-1/3"],
  [2n, -6n, "-1/3"],
  [-1n, -2n, "0.5"],
  [0n, -5n, "0"],
  [200n, 2n, "100"],
  [7n, 6n, "7/6"],
  [1n, 1024n, "0.0009765625"],
  [10n ** 30n + 1n, 10n, `1${"0".repeat(29)}.1`],
])("%s/%s is %s", (top, bottom, written) => {
  expect(normaliseFraction(top, bottom)).toBe(written);
});

test("equal fractions have one spelling, and unequal ones differ", () => {
  const positive = fc.bigInt({ min: 1n, max: 10n ** 6n });
  fc.assert(
    fc.property(fc.bigInt(), positive, positive, (top, bottom, factor) => {
      expect(normaliseFraction(top * factor, bottom * factor)).toBe(normaliseFraction(top, bottom));
      expect(normaliseFraction(top + 1n, bottom)).not.toBe(normaliseFraction(top, bottom));
    }),
  );
});
