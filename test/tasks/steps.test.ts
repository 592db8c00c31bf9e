import fc from "fast-check";
import { expect, test } from "vitest";
import { stepsOf } from "../../src/tasks/steps.js";

test("steps join to their text, byte for byte", () => {
  const piece = fc.constantFrom("a", " ", "\n", "\r\n", ". ", "1. ", "Dr. ", "!", "。", "**", "\t", "3.5");
  fc.assert(
    fc.property(fc.array(piece), (pieces) => void expect(stepsOf(pieces.join("")).join("")).toBe(pieces.join(""))),
  );
});

test.each([
  ["1. Dr. Lee has 3.5 pears. So? Yes.\n\n2. Done.", ["1. Dr. Lee has 3.5 pears. ", "So? ", "Yes.\n\n", "2. Done."]],
  ['**Step 2.** He said "no." Then he left.', ['**Step 2.** He said "no." ', "Then he left."]],
  ["三加四。等于七。", ["三加四。", "等于七。"]],
])("%j is cut at its lines and sentences", (text, steps) => {
  expect(stepsOf(text)).toEqual(steps);
});

test("a long run of spaces is no step's end", () => {
  const spaces = " ".repeat(600_000);
  expect(stepsOf(`a${spaces}b.${spaces}`)).toHaveLength(1);
});
