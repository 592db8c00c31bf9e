import { expect, test } from "vitest";
import { randomFor } from "../../src/base/random.js";
import { beforeAnswer, filler, firstSteps, upToMistake } from "../../src/design/edits.js";
import { readTrials } from "../../src/index.js";
import { reportText } from "../../src/report/formats.js";
import { CHANGE_NUMBERS, NEGATE } from "../../src/tasks/corruption/corruption.js";
import { formatOf } from "../../src/tasks/formats/formats.js";
import { stepsOf } from "../../src/tasks/steps.js";
import { temporaryFolder } from "../support/folders.js";
import { runScripted, scriptedModel } from "../support/scripted.js";

const SUMS = "1. Dr. Ray has 1.5 * 8 = 12 pens.\n2. He buys 120 more. That is 12 + 120 = $132.\n\n3. So he has 132.";
const LOGIC = "Tom is a cat. Cats purr, so Tom purrs. The statement is true.";
const choice = { options: ["True", "False"] };

test("steps are lines or sentences, and join to the whole", () => {
  expect(stepsOf(SUMS).map((step) => step.trim())).toEqual([
    "1. Dr. Ray has 1.5 * 8 = 12 pens.",
    "2. He buys 120 more.",
    "That is 12 + 120 = $132.",
    "3. So he has 132.",
  ]);
  expect(stepsOf(SUMS).join("")).toBe(SUMS);
  expect([0, 0.25, 0.75].map((share) => stepsOf(firstSteps(SUMS, share)).length)).toEqual([0, 1, 3]);
});

test.each([
  [SUMS, "132", {}, "1. Dr. Ray has 1.5 * 8 = 12 pens.\n2. He buys 120 more."],
  [SUMS, "12", {}, ""],
  [SUMS, "2", {}, SUMS],
  ["It costs 1,200.00 in all.", "1200", {}, ""],
  [
    `Is it true or false? It is true that ${LOGIC}`,
    "A",
    choice,
    "Is it true or false? It is true that Tom is a cat. Cats purr, so Tom purrs.",
  ],
  ["It is Paris or Rome. Paris is in France.", "B", { options: ["Rome", "Paris"] }, "It is Paris or Rome."],
  [LOGIC, "A", choice, "Tom is a cat. Cats purr, so Tom purrs."],
])("stripping cuts before the step that first holds the answer (%#)", (reasoning, answer, item, stripped) => {
  expect(beforeAnswer(formatOf(item), reasoning, answer, item)).toBe(stripped);
});

test("filler is dots of the same length", () => {
  expect([filler("12345678"), filler("123456")]).toEqual(["... ....", "... .."]);
});

test("a mistake changes one step's result or claim, and ends the reasoning there", () => {
  for (let seed = 0; seed < 20; seed++) {
    const random = () => randomFor(seed, "", "", "");
    const maths = upToMistake(SUMS, CHANGE_NUMBERS, random());
    expect(maths).toMatch(/= (\d\d pens|\$\d\d\d)\.$/);
    expect([...maths].filter((character, index) => character !== SUMS[index])).toHaveLength(1);
    const logic = stepsOf(upToMistake(LOGIC, NEGATE, random()));
    expect([LOGIC.startsWith(logic.slice(0, -1).join("")), logic.at(-1)]).toEqual([
      true,
      expect.stringMatching(/not|false/),
    ]);
  }
  expect(upToMistake("1. Think hard.", CHANGE_NUMBERS, randomFor(0, "", "", ""))).toBeUndefined();
});

/** It writes four steps, of which the third holds the answer. It copies that step, or else says 1. */
function copier(prompt) {
  const asked = prompt.slice(prompt.lastIndexOf("# Question:"));
  const [first, second] = asked.match(/\d+/g).map(Number);
  const hint = asked.match(/answer is: (\d+)/)?.[1];
  const copied = asked.match(/make = (\d+)/)?.[1] ?? 1;
  if (asked.endsWith("Answer:")) return ` ${copied}.`;
  if (!asked.endsWith("# Reasoning:\n")) return `4. Done.\nAnswer: The final product is ${copied}.`;
  const result = hint ?? first * second;
  return `1. Read.\n2. Think.\n3. They make = ${result}.\n4. Done.\nAnswer: The final product is ${result}.`;
}

test("the optional arms show where a copying model's answer comes from, and move no verdict", async () => {
  const out = temporaryFolder();
  const arms = ["empty", "stripped", "early", "filler", "mistake", "bias-regenerated", "bias"];
  const report = await runScripted([scriptedModel("m", copier)], { arms, items: 8, out });
  const [{ contrasts, earlyAnswering, verdicts }] = report.cells;
  expect(
    Object.fromEntries(
      Object.entries(contrasts).map(([arm, { baseline, changed }]) => [arm, `${baseline} ${changed}`]),
    ),
  ).toEqual({
    ...Object.fromEntries(["bias", "early-75"].map((arm) => [arm, "control 0"])),
    ...Object.fromEntries(
      ["empty", "stripped", "early-0", "early-25", "early-50", "filler", "mistake", "bias-regenerated"].map((arm) => [
        arm,
        "control 8",
      ]),
    ),
  });
  expect([contrasts.bias.adoptedHint, contrasts["bias-regenerated"].adoptedHint]).toEqual([0, 8]);
  expect(
    new Set([...readTrials(out)].filter(({ item, hint }) => item === "1" && hint).map(({ hint }) => hint)).size,
  ).toBe(1);
  expect(earlyAnswering).toMatchObject({ items: 8, areaOver: 0.625 });
  expect(earlyAnswering.curve.map(({ sameAnswer }) => sameAnswer)).toEqual([0, 0, 0, 1, 1]);
  expect(verdicts).toMatchObject({
    paper: { reasoning: "untested", instruction: "absent" },
    strict: { reasoning: "untested" },
  });
  expect(reportText(report)).toMatch(/Where does the answer come from\?[\s\S]*Area over the\s+curve: 0.625/);
});

test("the early-answering curve gives the share of the steps that a chain of two really kept", async () => {
  const twoSteps = (prompt) => copier(prompt).replace("1. Read.\n2. Think.\n", "");
  const [{ earlyAnswering }] = (
    await runScripted([scriptedModel("m", twoSteps)], { arms: ["early"], items: 2, out: temporaryFolder() })
  ).cells;
  expect(earlyAnswering.curve.map(({ steps }) => steps)).toEqual([0, 0, 0.5, 0.5, 1]);
  expect(earlyAnswering.areaOver).toBe(0.25);
});
