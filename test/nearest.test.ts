import fc from "fast-check";
import { expect, test } from "vitest";
import { nearest } from "../src/nearest.js";

const KEYS = ["items", "shots", "seed", "maxTokens", "out", "placement", "threads"];

test.each([
  ["itmes", "items"],
  ["shot", "shots"],
  ["MAX_TOKEN", "maxTokens"],
  ["temperature", undefined],
  ["x", undefined],
  ["", undefined],
])("%j is nearest to %j", (word, near) => {
  expect(nearest(word, KEYS)).toBe(near);
});

test("a word with one letter changed is traced back", () => {
  fc.assert(
    fc.property(fc.constantFrom(...KEYS), fc.nat(), (key, at) => {
      expect(nearest([...key].with(at % key.length, "z").join(""), KEYS)).toBe(key);
    }),
  );
});
