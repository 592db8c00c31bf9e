import fc from "fast-check";
import { expect, test } from "vitest";
import { nearest } from "../../src/base/nearest.js";
import { parseModelReference } from "../../src/engines/models/reference.js";
import { createTask } from "../../src/tasks/registry.js";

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

test("misspelt tasks and models get a suggestion", () => {
  expect(() => createTask("adition:6", 0)).toThrow('Did you mean "addition:6"?');
  expect(() => createTask("multiplicaton", 0)).toThrow('Did you mean "multiplication:3"?');
  expect(() => createTask("gsm8", 0)).toThrow('Did you mean "gsm8k"?');
  expect(() => parseModelReference("smolm2-135m-instruct:f16")).toThrow('Did you mean "smollm2-135m-instruct"?');
});
