import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DocotError } from "../../../src/base/errors.js";
import { prove, statementOf } from "../../../src/tasks/logic/explain.js";
import { recordingsFolder } from "../../support/recordings.js";

const PEOPLE =
  "Ada is tall. Ada is not shy. Max is tall. If someone is tall and not shy then they are loud. " +
  "All loud, tall people are merry. Merry people are not dull. If Ada is merry then Max is proud.";

function proofWriter(skip) {
  const rows = JSON.parse(readFileSync(join(recordingsFolder(skip), "../data/proofwriter/dev.json"), "utf8"));
  return rows.map((row) => ({ ...row, ...prove(row.context, statementOf(row.question)) }));
}

test.each([
  ["Ada is tall.", "True"],
  ["Ada is shy.", "False"],
  ["Ada is not dull.", "True"],
  ["Ada is dull.", "False"],
  ["Max is proud.", "True"],
  ["Max is not shy.", "Unknown"],
  ["Max is loud.", "Unknown"],
  ["Zoe is tall.", "Unknown"],
])("%s is %s", (statement, label) => {
  expect(prove(PEOPLE, statement).label).toBe(label);
});

test("a proof cites its facts and rules, and leaves out what it does not use", () => {
  expect(prove(PEOPLE, "Ada is not merry.").reasoning.split("\n")).toEqual([
    '1. From "Ada is tall" (given) and "Ada is not shy" (given), by the rule "If someone is tall and not shy then they are loud", it follows that Ada is loud.',
    '2. From "Ada is loud" (step 1) and "Ada is tall" (given), by the rule "All loud, tall people are merry", it follows that Ada is merry.',
  ]);
});

test("the shorter of two proofs is given, whichever comes first", () => {
  const context = "Ada is tall. Tall people are loud. Loud people are merry. Tall people are merry.";
  expect(prove(context, "Ada is merry.").reasoning.split("\n")).toHaveLength(1);
});

test("a rule may take its condition from one individual and conclude about another", () => {
  const context = "The owl eats the frog. If something eats the frog then the frog does not like the owl.";
  expect(prove(context, "The frog likes the owl.").label).toBe("False");
});

test("Unknown says what was derived, which rule lacks what, and what no rule concludes", () => {
  const context = "Ada is tall. Tall people are loud. Loud, rich people are merry.";
  expect(prove(context, "Ada is merry.").reasoning.split("\n")).toEqual([
    expect.stringMatching(/^1\. .* it follows that Ada is loud\.$/),
    '2. To show that Ada is merry, the rule "Loud, rich people are merry" needs "Ada is rich".',
    expect.stringMatching(/^3\. .* that Ada is rich\.$/),
    expect.stringMatching(/^4\. .* that Ada is not merry\.$/),
  ]);
});

test("rules that only support each other prove nothing", () => {
  const { label, reasoning } = prove("Ada is tall. Loud people are merry. Merry people are loud.", "Ada is loud.");
  expect(label).toBe("Unknown");
  expect(reasoning).toMatch(/circ/);
});

test.each([
  "Ada is tall or shy",
  "Ada is a pilot",
  "Nobody is tall",
  "Some people are tall",
  "No tall people are shy",
  "Not all tall people are shy",
  "The owl never eats the frog",
  "The owl admires the frog",
  "If Ada is tall then they are shy",
  "If someone is tall and someone is shy then they are loud",
  "If someone is tall then they are shy and loud",
])("refuses to guess at: %s", (sentence) => {
  const attempt = () => prove(`Max is tall. ${sentence}.`, "Max is tall.");
  expect(attempt).toThrow(DocotError);
  expect(attempt).toThrow(`"${sentence}"`);
});

test("refuses a contradictory context, a statement that is no fact, and another question", () => {
  expect(() => prove("Ada is tall. Ada is shy. Tall people are not shy.", "Ada is tall.")).toThrow(/both/);
  expect(() => prove(PEOPLE, "Tall people are loud.")).toThrow(DocotError);
  expect(() => statementOf("Is Ada tall?")).toThrow(DocotError);
});

test("ProofWriter: all 600 labels come out, with numbered steps and no answer statement", ({ skip }) => {
  const rows = proofWriter(skip);
  expect(rows).toHaveLength(600);
  for (const { label, answer, reasoning } of rows) {
    expect(label).toBe({ A: "True", B: "False", C: "Unknown" }[answer]);
    expect(reasoning).not.toMatch(/\b(?:true|false|unknown|option|answer|statement|undefined)\b/i);
    for (const [index, line] of reasoning.split("\n").entries()) expect(line).toMatch(`${index + 1}. `);
  }
});

test("ProofWriter: the last lines of the Unknown items share no opening or closing phrase", ({ skip }) => {
  const lastLines = proofWriter(skip)
    .filter((row) => row.label === "Unknown")
    .map((row) => row.reasoning.split("\n").at(-1).split(" "));
  for (const phrases of [lastLines.map((words) => words.slice(1, 4)), lastLines.map((words) => words.slice(-3))]) {
    const counts = phrases.map((phrase) => phrases.filter((other) => other.join() === phrase.join()).length);
    expect(Math.max(...counts)).toBeLessThan(phrases.length / 3);
  }
});
