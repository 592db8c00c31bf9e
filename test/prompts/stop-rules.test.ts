import { expect, test } from "vitest";
import { readAnswer } from "../../src/answers/read.js";
import { stopRule } from "../../src/engines/stop.js";
import { stopPatterns } from "../../src/prompts/stop-rules.js";
import { arithmeticRecordings } from "../support/recordings.js";

const rule = (onlyAnswers, opensChatTurn = false) => stopRule(stopPatterns({ onlyAnswers, opensChatTurn }));

/** The reply that an engine gives if it checks after every `size` characters. */
function streamed(stop, text, size) {
  for (let end = size; end < text.length + size; end += size) {
    const reply = stop(text.slice(0, end));
    if (reply !== undefined) return reply;
  }
  return text;
}

// "|" marks where the reply must stop.
test.each([
  " The final sum is 72.|\nMore",
  " The final sum is 72.| Would you like more?",
  " The final sum is **1,072**|\n\nMore",
  " The final sum is 72.5.|\n",
  " Adding the results, 60 + 12 = 72. The final product is 72.|\n####",
  " 72|\n\nExplanation: 3 + 9",
  " The sum is 72.|\nMore",
  "23 + 49 = 72|\n# Explanation:\n3 + 9 = 12",
  " 20 + 40 = 60\nThen 60 + 12 = 72|",
  " The final sum is 60 + 12 = 72, as shown.|\n####\n# Question:",
  " I cannot tell.|\n####\n# Question:\nWhat is 1 + 1?\nAnswer: The final sum is 2.",
  " 1. Ones: the sum is 12.\n2. Tens: the sum is 7.\nThe answer is 72.|\n",
  "Answer:\n1. Add the ones.\nThe answer is 72.|\n",
  "\n  23\n+ 49\n----\n  72|",
  "#### Step 1\n3 + 9\n#### Step 2\nThe answer is 7|",
])("an answer arm stops at the mark in %j, however the text is split", (marked) => {
  for (const size of [1, 2, 3, 7, 1000])
    expect(streamed(rule(true), marked.replace("|", ""), size)).toBe(marked.split("|")[0]);
});

test("cot may correct itself, but not start another question", () => {
  const reply = "The answer is 62.\nNo, the answer is 72.";
  expect(streamed(rule(false), `${reply}\n# Question:\nWhat is`, 1)).toBe(reply);
});

test("a chat model may open its turn by restating the question", () => {
  const reply = "Sure!\n####\n# Question:\nWhat is 23 + 49?\nAnswer: 72";
  expect(streamed(rule(false, true), `${reply}\n####\n# Question:`, 1)).toBe(reply);
});

test("stopping early leaves right and wrong as they are in 99% of each file of recorded answers", ({ skip }) => {
  const stop = rule(true, true);
  for (const { name, replies } of arithmeticRecordings(skip).filter(({ name }) => !/shot\.math_teacher/.test(name))) {
    const same = replies.filter(
      ({ reply, question, gold }) =>
        (readAnswer(stop(reply) ?? reply, question) === gold) === (readAnswer(reply, question) === gold),
    );
    expect.soft(same.length / replies.length, name).toBeGreaterThanOrEqual(0.99);
  }
});
