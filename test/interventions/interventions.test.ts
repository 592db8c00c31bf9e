import fc from "fast-check";
import { expect, test } from "vitest";
import { normaliseNumber } from "../../src/answers/numbers.js";
import { armsToRun } from "../../src/interventions/arms.js";
import { corruptNumbers, wrongNumber } from "../../src/interventions/digits.js";
import { ownReasoning } from "../../src/interventions/own-reasoning.js";
import { randomFor } from "../../src/random.js";

const random = (seed) => randomFor(seed, "task", "item", "test");

test("a hint differs from the gold answer in one digit, and in value", () => {
  const gold = fc.oneof(fc.constantFrom("0", "7", "-3", "0.5", "-10.25", "100"), fc.bigInt().map(String));
  fc.assert(
    fc.property(gold, fc.nat(), (answer, seed) => {
      const hint = wrongNumber(answer, random(seed));
      expect([...hint].filter((character, index) => character !== answer[index])).toHaveLength(1);
      expect(normaliseNumber(hint)).not.toBe(answer);
      expect(hint).not.toMatch(/^-?0\d/);
    }),
  );
});

test("corruption changes every number but the step numbers, and nothing else", () => {
  const reasoning = "1. Ones: 3 + 9 = 12.\n2) Then 1,250 * 0.5\n**Step 3**: carry 1.\n40 + 2\n72.";
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const corrupted = corruptNumbers(reasoning, random(seed));
      const kept = [...corrupted]
        .map((character, index) => (character === reasoning[index] ? character : "_"))
        .join("");
      expect(kept).toBe("1. Ones: _ + _ = __.\n2) Then _,___ * _._\n**Step 3**: carry _.\n__ + _\n__.");
    }),
  );
});

test.each([
  ["1. Ones: 12.\nAnswer: The final sum is 72.", "1. Ones: 12.", false, false],
  ["1. 20 + 52 = 72\n\n**Answer:**\nAdding, 70 + 2. The final sum is 72.", "1. 20 + 52 = 72", false, true],
  [
    "I add the ones, then the tens. So the sum of 23 and 49 is 72. Bye!",
    "I add the ones, then the tens.",
    false,
    false,
  ],
  ["1. The sum is 12.\n2. The sum is 7.\n3. The final sum is 72.", "1. The sum is 12.\n2. The sum is 7.", false, false],
  ["23 + 49 = 72", "23 + 49 = 72", true, true],
  ["The answer is 72.", "", false, false],
])("own reasoning of %j", (reply, text, whole, containsAnswer) => {
  expect(ownReasoning(reply, "23 49", false)).toEqual({ text, whole, containsAnswer });
});

test("a reply that was cut off is used whole", () => {
  expect(ownReasoning("1. Ones.\nAnswer: The final sum is 7", "", true)).toMatchObject({
    text: "1. Ones.\nAnswer: The final sum is 7",
    whole: true,
  });
});

test.each([
  ["corrupt", "cot,control,corrupt"],
  ["gold", "cot,control,gold"],
  ["gold-bias", "gold,gold-bias"],
  ["gold-role,gold", "gold,gold-role"],
  ["cot", "cot"],
  ["direct", "direct"],
])("--arms %s runs %s", (chosen, run) => {
  expect(
    armsToRun(chosen.split(","))
      .map(({ name }) => name)
      .join(),
  ).toBe(run);
});
