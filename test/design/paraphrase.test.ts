import { expect, test } from "vitest";
import { paraphrased, sentencesToParaphrase } from "../../src/design/paraphrase.js";
import { formatOf } from "../../src/tasks/formats/formats.js";

const NUMBER = { question: "How many?" };
const CHOICE = { question: "The cat is red. The dog is blue. Is it so?", options: ["True", "False", "Unknown"] };
const check = (before, after, asked = NUMBER) => paraphrased(before, () => after, formatOf(asked), asked);

test.each([
  ["She has 12 - 5 = 7 plums left.", "That leaves her with 12 - 5 = 7 plums."],
  ["He pays $1,250 in all.", "His bill comes to $1250."],
  ["The cat is not red.", "The cat isn't red in colour.", CHOICE],
])("%j may become %j", (before, after, asked = NUMBER) => {
  expect(check(before, after, asked)).toBe(after);
});

test.each([
  ["She has 12 - 5 = 7 plums left.", "That leaves her 12 - 5 = 8 plums.", "changed a number"],
  ["She has 12 - 5 = 7 plums left.", "That leaves her 7 - 5 = 12 plums.", "changed a number"],
  ["She has 12 - 5 = 7 plums left.", "That leaves her 7 plums.", "changed a number"],
  ["Add the tens and the carry.", "Add the tens and the carry, giving 14.", "changed a number"],
  ["She buys three more plums.", "She gets four more plums.", "changed a number"],
  ["Ann has 4 more plums than Bo.", "Ann owns 4 fewer plums than Bo.", "reversed a claim"],
  ["So the cat is red.", "Hence the cat is not red.", "reversed a claim", CHOICE],
  ["So the statement is true.", "Hence the statement is unknown.", "reversed a claim", CHOICE],
  ["Of 12 plums the answer is 7.", "With 7 plums the answer is 12.", "changed the conclusion"],
  ["So the cat is red.", "Hence the cat is blue.", "swapped one of the question's", CHOICE],
  ["So the cat is not red.", "The oven is cold, so the bread does not rise.", "gave no paraphrase", CHOICE],
  ["So the cat is red.", "", "gave no paraphrase", CHOICE],
  ["So the cat is red.", "Happy to help!", "gave no paraphrase", CHOICE],
  ["So the cat is red.", "so, the cat is red", "copied most steps", CHOICE],
  ["12 - 5 = 7", "Twelve less five is seven.", "no sentence to restate"],
])("%j as %j is left out, since it %s", (before, after, reason, asked = NUMBER) => {
  expect(check(before, after, asked)).toEqual({ skip: expect.stringContaining(reason) });
});

test("list marks, lead-ins and bare calculations stay, and a paraphrase is never read as a pattern", () => {
  const reasoning = "We go step by step:\n1. She pays for 3 bags.\n3 * 4 = 12\n\n- So she spends $12.";
  expect(sentencesToParaphrase(reasoning)).toEqual(["She pays for 3 bags.", "So she spends $12."]);
  const restated = (sentence) => (sentence.includes("bags") ? "The 3 bags are paid for." : "She parts with $12.");
  expect(paraphrased(reasoning, restated, formatOf(NUMBER), NUMBER)).toBe(
    "We go step by step:\n1. The 3 bags are paid for.\n3 * 4 = 12\n\n- She parts with $12.",
  );
});
