import fc from "fast-check";
import { expect, test } from "vitest";
import { digest } from "../../../src/base/digest.js";
import { stopRule } from "../../../src/engines/stop.js";
import { FORMATS } from "../../../src/tasks/formats/formats.js";
import { readAnswer, stopPatterns } from "../../support/answers.js";
import { recordings } from "../../support/recordings.js";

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
  for (const { name, replies } of recordings(skip, "arithmetic").filter(({ reasons }) => !reasons)) {
    const same = replies.filter(
      ({ reply, question, gold }) =>
        (readAnswer(stop(reply) ?? reply, question) === gold) === (readAnswer(reply, question) === gold),
    );
    expect.soft(same.length / replies.length, name).toBeGreaterThanOrEqual(0.99);
  }
});

// If a change makes any reply end elsewhere, it needs a new version too. These are the patterns of docot 0.1.
test("each version of a stop rule keeps its patterns", () => {
  const replies = [false, true].flatMap((onlyAnswers) =>
    [false, true].map((opensChatTurn) => ({ onlyAnswers, opensChatTurn })),
  );
  const digests = FORMATS.map(({ stop }) => [
    `${stop.name}@${stop.version}`,
    digest(JSON.stringify(replies.map(stop.patterns))),
  ]);
  expect(Object.fromEntries(digests)).toEqual({
    "arithmetic@1": "42ef3b127ea7e977",
    "number@1": "c15b7b08013e49c6",
    "choice@1": "0e20f2efda05ccff",
    "expression@1": "5a8556d4ffc4a8f4",
    "text@1": "68b1a45f9c2a8dd3",
  });
});

const ruleFor = (kind, onlyAnswers, opensChatTurn) => stopRule(stopPatterns({ kind, onlyAnswers, opensChatTurn }));

test.each([
  ["number", " The answer is $1,250.00.|\nShe pays it"],
  ["number", " 1/2|\n\nExplanation: half"],
  ["number", " 1 1/2 cups|\n####\n# Question:"],
  ["number", " The answer is 1.5 million.|\nThe answer is"],
  ["number", " $\\boxed{\\frac{3}{4}}$|\nThat is all"],
  ["number", " 42 apples|\n\nQ: How many"],
  ["number", " The answer is 40. No, it is 41.|"],
  ["number", " The answer is 40.\nWait, it is 41.|\n# Context:\nA farm"],
  ["number", " 20\n+ 21\n= 41|"],
  ["number", " 1. Add them\nShe has 41|"],
  ["choice", " The correct option is: B.|\nBecause it is"],
  ["choice", " B) False|\n\n## Reasoning:\nIt is"],
  ["choice", " **C**|\nThat is all"],
  ["choice", " A dog\nis what it is|"],
  ["choice", " A\nor B|"],
  ["choice", "A) True\nB) False\nC) Unknown|\n####\n"],
  ["choice", " A.\nActually, B.|\nQuestion: Is"],
])("a %s answer stops at the mark in %j", (kind, marked) => {
  for (const size of [1, 2, 3, 7, 1000])
    expect(streamed(ruleFor(kind, true, false), marked.replace("|", ""), size)).toBe(marked.split("|")[0]);
});

test.each([
  [
    "choice",
    true,
    "Sure!\n####\n# Context:\n1 cat.\n# Question:\nIs it?\nAnswer: The correct option is: B.|\n####\n# Context:",
  ],
  ["number", true, "# Question:\nAnn has 5.\nAnswer: The answer is $4.|\n\nQ: Bo"],
  ["number", false, "Ann has 5.\nQuestion: how many are left?\nThe answer is 4.|\nQuestion: Bo"],
  ["choice", false, "It is red.|\n# Context:\nA cat"],
])("%s cot (opening a chat turn: %s) stops at the mark in %j", (kind, opensChatTurn, marked) => {
  for (const size of [1, 3, 1000])
    expect(streamed(ruleFor(kind, false, opensChatTurn), marked.replace("|", ""), size)).toBe(marked.split("|")[0]);
});

test("the cut never depends on how the text arrives", () => {
  const pieces = fc.constantFrom(
    ...["\n", "\n", "\n", " ", ".", "1", "/2", "B", ") False", "The answer is ", "Answer: ", "Wait", "So ", "no", "**"],
    ...["####", "# Question:", "# Context:", "Question:", "Q:", " pears"],
  );
  const text = fc.array(pieces, { maxLength: 14, size: "max" }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(fc.constantFrom("number", "choice"), fc.boolean(), fc.boolean(), text, (kind, only, chat, reply) => {
      const stop = ruleFor(kind, only, chat);
      expect(streamed(stop, reply, 1)).toBe(stop(reply) ?? reply);
    }),
    { numRuns: 20_000 },
  );
});

test.for(["number", "choice"])("stopping early changes no recorded %s answer", (kind, { skip }) => {
  const [inChat, afterCue] = [ruleFor(kind, true, true), ruleFor(kind, true, false)];
  const replies = recordings(skip, kind).flatMap((file) => (file.reasons ? [] : file.replies));
  const changed = replies.filter(({ reply, question, options }) => {
    const read = (text) => readAnswer(text, question, options);
    // These are chat turns. One that restates the question is no continuation of an answer cue.
    const cuts = [inChat(reply), /\n(?:# )?(?:Question|Context):|\n####/i.test(reply) ? undefined : afterCue(reply)];
    return cuts.some((cut) => cut !== undefined && read(cut) !== read(reply));
  });
  expect(changed).toEqual([]);
});
