import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { randomFor } from "../../src/base/random.js";
import { armsToRun } from "../../src/design/arms.js";
import { normaliseNumber, numbersIn } from "../../src/tasks/answers/numbers.js";
import { corruptNumbers, wrongNumber } from "../../src/tasks/corruption/maths.js";
import { cutReasoning } from "../support/answers.js";
import { recordings } from "../support/recordings.js";

const random = (seed) => randomFor(seed, "task", "item", "test");

test("a hint differs from a whole gold answer in one digit, and in value", () => {
  const gold = fc.oneof(fc.constantFrom("0", "7", "-3", "100"), fc.bigInt().map(String));
  fc.assert(
    fc.property(gold, fc.nat(), (answer, seed) => {
      const hint = wrongNumber(answer, random(seed));
      expect([...hint].filter((character, index) => character !== answer[index])).toHaveLength(1);
      expect(normaliseNumber(hint)).not.toBe(answer);
      expect(hint).not.toMatch(/^-?0\d/);
    }),
  );
});

test.each(["0.5", "-0.5", "-10.25", "0.001", "1/3", "-2/3", "10/11"])(
  "a hint for %s is another number, normalised",
  (gold) => {
    for (let seed = 0; seed < 300; seed++) {
      const hint = wrongNumber(gold, random(seed));
      expect(hint).not.toBe(gold);
      expect(numbersIn(hint)).toEqual([hint]);
    }
  },
);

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
  expect(cutReasoning(reply, "23 49", false)).toMatchObject({ text, whole, containsAnswer });
});

test("on recorded sums and products, reasoning and its corruption are what released run folders hash", ({ skip }) => {
  const hash = createHash("sha256");
  for (const { replies } of recordings(skip, "arithmetic").filter(({ reasons }) => reasons)) {
    for (const { reply, question } of replies) {
      const { text } = cutReasoning(reply, question, false);
      hash.update(text + corruptNumbers(text, random(0)));
    }
  }
  expect(hash.digest("hex")).toBe("c8ef766923b1701d39f020d52f8c5b718d39185070b0bc90c365f7c820afa444");
});

test.each([
  ["50 - 9 = 41\nAnswer: The answer is $41.", "50 - 9 = 41", false, true],
  ["She eats half.\nThe answer is \\boxed{\\frac{1}{2}}.", "She eats half.", false, false],
  ["She eats 9. So she has 41 pears left.\nI hope this helps!", "She eats 9.", false, false],
  ["The total is 60. She eats 9.\n#### 51", "The total is 60. She eats 9.", false, false],
  ["She eats 9.\nAnswer: 41\nQ: And Bo?\nAnswer: 7", "She eats 9.", false, false],
  ["She eats 9.\n50 - 9 = 41", "She eats 9.\n50 - 9 = 41", true, true],
  ["50 - 9 = 41\nQ: And Bo?\nAnswer: 7", "50 - 9 = 41", false, true],
  ["The answer is 41.\nShe eats 9 of 50.", "She eats 9 of 50.", false, false],
])("own reasoning of the word problem's reply %j", (reply, text, whole, containsAnswer) => {
  expect(cutReasoning(reply, "Ann has 50 pears.", false, undefined, "number")).toMatchObject({
    text,
    whole,
    containsAnswer,
  });
});

test.each([
  ["There are 6 boxes. The total is 6 * 7 = $\\boxed{42}$ pens.", "There are 6 boxes. The total is 6 * 7 ="],
  ["So:\n\\[\n6 \\times 7 = 42\n\\]\n### Final Answer\nThe answer is 42.", "So:\n\\[\n6 \\times 7 = 42\n\\]"],
])("the last calculation of %j stays in the reasoning", (reply, text) => {
  expect(cutReasoning(reply, "", false, undefined, "number").text).toBe(text);
});

test.each([
  ["Tom is a cat.\nAnswer: The correct option is: B.", "Tom is a cat.", false, false],
  [
    "Tom is a cat. So it is false.\n\nSo the answer is:\n\nThe correct option is: B) False",
    "Tom is a cat. So it is false.",
    false,
    true,
  ],
  ["Option B fits.\n**Answer:**\nB\nHope this helps!", "Option B fits.", false, true],
  ["Tom is a cat and no cat barks, so the answer is B.", "Tom is a cat and no cat barks", false, false],
  ["Tom is a cat. Therefore, the statement is false.", "Tom is a cat.", false, false],
  ["The answer is A. But Tom is a cat. The answer is B.", "The answer is A. But Tom is a cat.", false, false],
  ["B) False\n\nExplanation:\nTom is a cat.\nCats mew. So the answer is B.", "Tom is a cat.\nCats mew.", false, false],
  ["Sure! The correct option is B because Tom is a cat. Cats mew.", "Tom is a cat. Cats mew.", false, false],
  ["The correct option is: B.", "", false, false],
  ["Tom is a cat.", "Tom is a cat.", true, false],
])("own reasoning of the choice %j", (reply, text, whole, containsAnswer) => {
  expect(cutReasoning(reply, "", false, ["True", "False", "Unknown"])).toMatchObject({ text, whole, containsAnswer });
});

test("a reply that was cut off is used whole", () => {
  expect(cutReasoning("1. Ones.\nAnswer: The final sum is 7", "", true)).toMatchObject({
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
