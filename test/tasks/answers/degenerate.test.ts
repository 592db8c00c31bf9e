import { expect, test } from "vitest";
import { ownReasoning } from "../../../src/design/own-reasoning.js";
import { stopPatterns } from "../../../src/design/stop-rules.js";
import { stopRule } from "../../../src/engines/stop.js";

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
  ...[
    "\\boxed{",
    "\\frac{1}{",
    "####\n",
    "Question: 1\n",
    "you think ",
    "not ",
    "one ",
    "wait, ",
    "So it is ",
    "B is correct, ",
    "x 1 is\n",
  ],
];

test.each(REPEATED)("a reply that loops on %j is read and cut without gaining text", (piece) => {
  const stops = ["number", "choice"].map((kind) =>
    stopRule(stopPatterns({ kind, onlyAnswers: true, opensChatTurn: false })),
  );
  for (const opening of ["", "The answer is 0."]) {
    const reply = `${opening}${piece.repeat(20_000 / piece.length)}1`;
    for (const [options, kind] of [[], [undefined, "number"], [["True", "False", "1"]]])
      expect(ownReasoning(reply, "", false, options, kind).text.length).toBeLessThanOrEqual(reply.length);
    for (const stop of stops) expect(reply.startsWith(stop(reply) ?? "")).toBe(true);
  }
});
