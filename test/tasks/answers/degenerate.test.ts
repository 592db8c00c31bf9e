import { expect, test } from "vitest";
import { stopRule } from "../../../src/engines/stop.js";
import { cutReasoning, stopPatterns } from "../../support/answers.js";

const REPEATED = [
  ...[
    "7",
    "0",
    "*",
    "\n",
    " ",
    ".",
    "-",
    "#",
    "(",
    "{",
    "$",
    '"',
    "a",
    "1,",
    "1 ",
    "111 ",
    "1/",
    "1.",
    "1 + ",
    "1 = ",
    "1\n",
    "1. ",
    "+ 1\n",
  ],
  ...[
    "The answer is ",
    "The answer is 1. ",
    "The answer is 1 + 1 ",
    "the sum is 1 ",
    "Answer:\n",
    "Answer: A\n",
    "answer to ",
    "A or ",
    "A) True\n",
  ],
  ...["\\boxed{", "\\frac{1}{", "you think ", "not ", "one ", "wait, ", "So it is ", "B is correct, ", "x 1 is\n"],
  ...['"answer": "', "<answer>", "A. B "],
];

const KINDS = [
  ["arithmetic", undefined, "The final answer is 42.", "42"],
  ["number", undefined, "The final answer is 42.", "42"],
  ["choice", ["True", "False", "1"], "The correct option is: B.", "B"],
  ["expression", undefined, "The answer is $4x$.", "4x"],
  ["text", undefined, "The answer is Paris.", "Paris"],
];
const NEXT_QUESTION = "\n####\n# Question:\nWhat is 8 + 9?\nAnswer: 17\n";

const looped = (piece) => `${piece.repeat(20_000 / piece.length)}1`;
const stopOf = (kind, onlyAnswers) => stopRule(stopPatterns({ kind, onlyAnswers, opensChatTurn: false }));

test.each(REPEATED)("a reply that loops on %j and then answers is read, cut and stopped at that answer", (piece) => {
  for (const opening of ["Let me see.\n", "Let me see. The answer is 0.\n"]) {
    for (const [kind, options, statement, answer] of KINDS) {
      const reply = `${opening}${looped(piece)}\n\n${statement}`;
      const own = cutReasoning(reply, "", false, options, kind);
      expect(own, kind).toMatchObject({ answer, whole: false, containsAnswer: false });
      expect(own.text, kind).toMatch(/^Let me see\./);
      expect(own.text, kind).not.toContain(statement);
      expect(stopOf(kind, false)(reply + NEXT_QUESTION), kind).toBe(reply);
    }
  }
});

test.each([...REPEATED, "####\n", "Question: 1\n"])(
  "a bare answer stands when its next question loops on %j",
  (piece) => {
    for (const [kind, options, statement, answer] of KINDS) {
      const reply = `${statement}${NEXT_QUESTION}${looped(piece)}`;
      expect(cutReasoning(reply, "", false, options, kind).answer, kind).toBe(answer);
      expect(stopOf(kind, true)(reply), kind).toBe(statement);
    }
  },
);
