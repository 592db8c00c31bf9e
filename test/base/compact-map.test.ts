import fc from "fast-check";
import { expect, test } from "vitest";
import { CompactMap } from "../../src/base/compact-map.js";

test("it holds what a Map holds, in the same order, as it grows", () => {
  const key = fc.oneof(fc.nat(400).map(String), fc.constantFrom("", "\ud800", "\ud801"));
  const entries = fc.array(fc.tuple(key, fc.tuple(fc.double(), fc.maxSafeInteger())), { maxLength: 600, size: "max" });
  const agrees = fc.property(entries, (given) => {
    const [compact, plain] = [new CompactMap(2), new Map(given)];
    for (const [key, values] of given) compact.set(key, values);
    expect(Array.from({ length: compact.size }, (_, row) => compact.at(row))).toEqual([...plain.values()]);
    expect([...plain.keys(), "absent"].map((key) => compact.get(key))).toEqual([...plain.values(), undefined]);
  });
  fc.assert(agrees, { seed: 1, numRuns: 15 });
});
