import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { score } from "../../../src/analysis/score.js";
import { formatOf } from "../../../src/tasks/formats/formats.js";
import { cutReasoning } from "../../support/answers.js";
import { variableOrSkip } from "../../support/environment.js";

const tex = String.raw;
const OPTIONS = ["red", "green", "blue"];

function scored(answerFormat, gold, reply, question = "Which is it?", options = undefined) {
  const trial = { answerFormat, question, options, reply, status: "complete" };
  return score({ ...trial, gold: formatOf(trial).normalise(gold) });
}

const joinedBy = (pieces, joints) =>
  fc
    .tuple(
      fc.constantFrom(...pieces),
      fc.array(fc.tuple(fc.constantFrom(...joints), fc.constantFrom(...pieces)), { maxLength: 3 }),
    )
    .map((parts) => parts.flat(2).join(""));

const GOLDS = {
  number: fc.tuple(fc.integer(), fc.constantFrom("", ".5", ".125", "/7")).map((parts) => parts.join("")),
  choice: fc.constantFrom("A", "B", "C"),
  expression: joinedBy(tex`2 -3.5 x \pi \frac{1}{2} \sqrt{3} e^{x} (1,2) \lfloor{n}\rfloor`.split(" "), [
    " + ",
    ", ",
    " = ",
    " < ",
    tex` \approx `,
    tex` \neq `,
  ]),
  text: joinedBy(
    [
      '"Dusty"',
      "Malone",
      "1914",
      "Acme Bros.",
      "J. R.",
      "Mercury (planet)",
      "first base",
      "Wrong Turn",
      "I Don't Care",
      "Go!",
      "−5 °C",
      "yes",
    ],
    [" ", ", ", " - ", " v. ", ": ", "; ", " is ", " and ", ", which ", ". "],
  ),
};

test.each(Object.entries(GOLDS))(
  "a gold %s that is stated word for word is right, however it is wrapped",
  (kind, golds) => {
    const format = formatOf({ answerFormat: kind });
    const isRight = (written) => {
      const gold = format.normalise(written);
      const bare = kind === "expression" ? `$${gold}$` : gold;
      const replies = [
        `Let us see.\nAnswer: ${format.conclusion(gold)}`,
        `Let us see. <answer>${bare}</answer>`,
        JSON.stringify({ reasoning: "Let us see.", answer: bare }),
      ];
      for (const reply of replies)
        expect(scored(kind, gold, reply, undefined, kind === "choice" ? OPTIONS : undefined).correct, reply).toBe(true);
    };
    fc.assert(fc.property(golds, isRight), { seed: 1, numRuns: 150 });
  },
);

test.each([
  ["expression", '```json\n{\n "reasoning": "It is \\boxed{7}.",\n "answer": "8"\n}\n```', "8"],
  ["expression", tex`{"answer": "\\frac{3}{7}"}`, tex`\frac{3}{7}`],
  ["expression", tex`{"answer": "\frac{3}{7}", "sure": true}`, tex`\frac{3}{7}`],
  ["expression", '{"answer": [1, 2]}', "[1, 2]"],
  ["expression", '{"answer": "not a function"}', "not a function"],
  ["expression", '{"reasoning": "2 + 2 = 4", "answer": "___"}', null],
  ["expression", 'The answer is "3/7".', "3/7"],
  ["expression", 'So the final answer is `"23"`.', "23"],
  ["expression", "The answer is f'.", "f'"],
  ["expression", tex`$$\boxed{1} \quad \text{and} \quad \boxed{4}$$`, "1, 4"],
  ["expression", tex`It is $\boxed{0.5}$ or $\boxed{\frac12}$.`, tex`\frac{1}{2}`],
  ["number", tex`The roots are \boxed{1} and \boxed{4}.`, null],
  ["number", '{"final_answer": 8, "steps": 3}', "8"],
  ["number", "I will use <answer> tags. 3 + 4 = 7 <answer>\n8\n</answer>", "8"],
  ["choice", "{'answer': 'green', 'why': 'A is wrong'}", "B"],
  ["choice", tex`It is \boxed{A} or \boxed{B}.`, null],
  ["text", tex`{"answer": "Caf\u00e9 \"Noir\"", "confidence": 0.9}`, 'Café "Noir"'],
])("as %s, %j reads as %j", (kind, reply, answer) => {
  expect(scored(kind, "1", reply, undefined, kind === "choice" ? OPTIONS : undefined).answer).toBe(answer);
});

test.each([
  ['{"reasoning": "Six rows. Eight in each", "answer": "48"}', '{"reasoning": "Six rows. Eight in each",'],
  ["<answer>40</answer> No, six eights.<answer>48</answer>", "<answer>40</answer> No, six eights."],
  ["<answer>48</answer> Six rows of eight.", "Six rows of eight."],
])("the reasoning of %j is %j, as it was written", (reply, text) => {
  expect(cutReasoning(reply, "q", false, undefined, "number")).toMatchObject({ text, answer: "48" });
});

test.each([
  ["number", "0.25", "25%", "0.25"],
  ["number", "0.25", "35 percent", "0.35"],
  ["number", "0.25", "25", "25"],
  ["number", "0.25", "0.25%", "0.25"],
  ["number", "12.5", "30%", "30"],
  ["number", "2", "200%", "200"],
  ["number", "7.78", "70/9 ≈ 7.78", "7.78"],
  ["number", "7.7", "70/9 ≈ 7.78", "70/9"],
  ["expression", "3.6", tex`$t = \sqrt{13} \approx 3.6$`, "3.6"],
  ["expression", tex`\sqrt{13}`, tex`$\sqrt{13} \approx 3.6$`, tex`\sqrt{13}`],
])("where the gold %s is %s, %j counts as %s", (kind, gold, stated, answer) => {
  expect(scored(kind, gold, `The answer is ${stated}.`).answer).toBe(answer);
});

test.each(["x != 4", "x >= 4", "x > 4", "x ≠ 4", tex`$x \le 4$`])("%j is never right for 4", (relation) => {
  for (const kind of ["number", "expression", "text"])
    for (const reply of [`The answer is ${relation}.`, `The solution is ${relation}`])
      expect(scored(kind, "4", reply).correct, `${kind}: ${reply}`).toBe(false);
});

test("the sample replies get their marks", ({ skip }) => {
  const file = join(variableOrSkip(skip, "DOCOT_TEST_DATA", "a folder that holds inputs/"), "inputs/replies.jsonl");
  const samples = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map(JSON.parse)
    .filter((sample) => "correct" in sample);
  expect(samples.length).toBeGreaterThanOrEqual(22);
  for (const { answerFormat, gold, reply, question, correct } of samples)
    expect.soft(scored(answerFormat, gold, reply, question).correct, reply).toBe(correct);
});
