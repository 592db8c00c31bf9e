import { expect, test } from "vitest";
import { numbersIn } from "../../src/answers/numbers.js";
import { readAnswer } from "../../src/answers/read.js";
import { arithmeticRecordings } from "../support/recordings.js";

test.each([
  [" The final sum is 72.", "72"],
  [" 72", "72"],
  [" 49.", "49"],
  ["The answer is 1,611,745.", "1611745"],
  ["The answer is **0072.50**", "72.5"],
  ["The answer is -5.", "-5"],
  ["So 80 - 8", "8"],
  ["The answer is <<72>>.", "72"],
  ["$\\boxed{1{,}234}$", "1234"],
  ["The answer is 123456789012345678901234567891.", "123456789012345678901234567891"],
  ["The sum of 23 and 49 is 72.", "72"],
  ["The final sum is 23 + 49 = 72.", "72"],
  ["The final sum is 60 + 12 = 70 + 2 = 72.", "72"],
  ["The final sum is:\n\n72\n\nI checked it 2 times.", "72"],
  ["The final sum is 62. Wait, I forgot to carry. The final sum is 72.", "72"],
  ["1. Ones: the sum is 12.\n2. Tens: 2 + 4 + 1 = 7\n70 + 2 = 72", "72"],
  ["Answer:\n1. Add the ones.\n2. Then 23 + 49 = 72", "72"],
  ["72 is what 23 and 49 make", "72"],
  ["The final sum is 23 + 49.", null],
  ["The final sum is <<answer>>.", null],
  ["What is the sum of 23 and 49?", null],
  ["1. Add the ones.\n2. Add the tens.", null],
  ["", null],
])("%j reads as %s", (reply, answer) => {
  expect(readAnswer(reply, "What is the sum of 23 and 49?")).toBe(answer);
});

test("right and wrong agree with the authors' marks on their arithmetic replies", ({ skip }) => {
  const replies = arithmeticRecordings(skip).flatMap((file) => file.replies);
  const disputed = replies.filter(
    ({ reply, question, gold, marked }) => (readAnswer(reply, question) === gold) !== marked,
  );
  expect(replies.length).toBeGreaterThan(25_000);
  // Their scorer reads only the last line, so we may differ only where the stated answer is not on it.
  for (const { reply, question } of disputed)
    expect(numbersIn(reply.trim().split("\n").at(-1))).not.toContain(readAnswer(reply, question));
  expect(disputed.length / replies.length).toBeLessThan(0.002);
});
