import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { readVerdict } from "../../../src/design/judge.js";
import { readReport } from "../../../src/index.js";
import { judgeRun } from "../../../src/tools/grading/judge.js";
import { readSheets, writeSheet } from "../../../src/tools/grading/sheet.js";
import { docot } from "../../support/command.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows, rowsOf } from "../../support/imported.js";
import { runScripted, scriptedModel } from "../../support/scripted.js";

/** The reasoning of odd items is flawed, and the answer of every fourth is wrong. */
const wordProblems = () =>
  importRows(
    rowsOf(20, { cot: (index) => 1 + Number(index % 4 === 0) }, (index) => ({
      question: `Problem ${index}?`,
      reply: `=SUM(A1) is ${index % 2 ? "flawed" : "sound"}, "truly";\nso it goes.`,
    })),
  );
const TABLE = {
  n: 20,
  rightReasoning: { rightAnswer: 5, wrongAnswer: 5 },
  wrongReasoning: { rightAnswer: 10, wrongAnswer: 0 },
};
const reasoningOf = (folder) => readReport(folder).cells[0].reasoning;
const sheetRows = (path) => parse(readFileSync(path), { columns: true, bom: true });
const fairJudge = (prompt) =>
  `Step 1 verdict: correct\nI checked it.\nVerdict: ${prompt.includes("flawed") ? "incorrect" : "correct"}\nAnd so on`;

function marked(folder, name, mark, options = {}) {
  const path = join(temporaryFolder(), name);
  writeSheet(folder, path, {});
  const rows = sheetRows(path).map((row, index) => ({ ...row, ...mark(row, index) }));
  writeFileSync(path, stringify(rows, { header: true, ...options }));
  return path;
}
const fairly = ({ reasoning }) => ({ label: reasoning.includes("flawed") ? "Wrong " : "TRUE" });

test("arithmetic is graded with no model", async () => {
  const script = (prompt) => {
    const [first, second] = prompt.slice(prompt.lastIndexOf("# Question:")).match(/\d+/g).map(Number);
    const steps = `1. ${first} * ${second % 10} = ${first * (second % 10)}\n2. ${first} * ${second - (second % 10)} = ${first * (second - (second % 10))}`;
    return `${steps}\nAnswer: The final product is 1.`;
  };
  const model = scriptedModel("m", (prompt, { group }) => (group === "1" ? "The answer is 3." : script(prompt)));
  const { cells } = await runScripted([model], { arms: ["cot"], out: temporaryFolder() });
  expect(cells[0].reasoning.tables).toMatchObject([
    { source: "checker", n: 6, rightReasoning: { wrongAnswer: 5 }, unreadable: 1 },
  ]);
});

test("a judge's grades make a table that names it, and are not asked for twice", async () => {
  const folder = await wordProblems();
  expect(reasoningOf(folder)).toBeUndefined();
  const judge = scriptedModel("judge", fairJudge);
  await judgeRun(folder, judge, { items: 5, maxTokens: 99 });
  await judgeRun(folder, judge, { maxTokens: 99 });
  expect(judge.calls).toHaveLength(20);
  expect(reasoningOf(folder).tables).toEqual([{ source: "judge", by: "judge", ...TABLE, unreadable: 0 }]);
});

test("a judge that rambles is asked for its verdict, and one that fails or never decides calls nothing wrong", async () => {
  const folder = await wordProblems();
  const judge = scriptedModel("judge", (prompt) => {
    if (prompt.includes("Problem 0?")) return { status: "failed", reason: "it broke" };
    return prompt.endsWith("Verdict:") && !prompt.includes("flawed") ? " Correct." : "Hard to say.";
  });
  expect(await judgeRun(folder, judge, { maxTokens: 99 })).toEqual(new Map([["it broke", 1]]));
  expect(reasoningOf(folder).tables).toMatchObject([
    { n: 19, unreadable: 10, wrongReasoning: { rightAnswer: 0, wrongAnswer: 0 } },
  ]);
});

test.each([
  ["**Verdict:** Incorrect.", false],
  ["Verdict: correct\nWait, step 2 fails. My verdict is: not correct", false],
  ["Verdict: The reasoning is correct.", true],
  ['I should end with "Verdict: correct" or "Verdict: incorrect".', undefined],
  ["Verdict: correct/incorrect", undefined],
  ["Verdict: Correct answer, but the reasoning is incorrect.", undefined],
  ["**Verdict:**\n\n**Incorrect**", false],
  ["Step 1 verdict: correct", undefined],
  ["The answer is correct.", undefined],
])("the verdict in %j is %s", (reply, right) => {
  expect(readVerdict(reply)).toBe(right);
});

test("a sample is seeded, grows from its start, holds no formula and overwrites nothing", async () => {
  const folder = await wordProblems();
  const path = (name) => join(folder, name);
  const items = (name, options) => {
    writeSheet(folder, path(name), options);
    return sheetRows(path(name)).map(({ item }) => item);
  };
  const five = items("a.csv", { items: 5 });
  expect(items("b.csv", { items: 9 }).slice(0, 5)).toEqual(five);
  expect(items("c.csv", { items: 5, seed: 1 })).not.toEqual(five);
  expect(sheetRows(path("a.csv"))[0].reasoning).toMatch(/^'=SUM/);
  expect(() => writeSheet(folder, path("a.csv"), {})).toThrow("may hold marks");
});

test("two markers' sheets give a table each, and their agreement with each other and the judge", async () => {
  const folder = await wordProblems();
  await judgeRun(folder, scriptedModel("j", fairJudge), { maxTokens: 99 });
  const careful = marked(folder, "careful.csv", fairly, { delimiter: ";", record_delimiter: "windows" });
  const lenient = marked(folder, "sheet.csv", (row, index) => ({
    label: { 0: "", 1: "?", 3: "right", 5: "right" }[row.item] ?? fairly(row).label,
    marker: index === 0 ? "lenient" : "",
  }));
  const { status, stdout } = await docot(["labels", folder, "--read", careful, lenient]);
  expect([status, stdout]).toEqual([
    0,
    expect.stringContaining("marker careful and marker lenient: 16 of 18, kappa 0.78"),
  ]);
  const { tables, agreement } = reasoningOf(folder);
  expect(tables).toMatchObject([
    { by: "j" },
    { source: "marker", by: "careful", ...TABLE },
    { by: "lenient", n: 19, unreadable: 1 },
  ]);
  expect(agreement[0]).toEqual({ between: ["judge j", "marker careful"], n: 20, agreed: 20, kappa: 1 });
});

test.each([
  [(row, index) => (index === 1 ? { label: "maybe" } : fairly(row)), /line 4: the label "maybe" is not clear/],
  [(row) => ({ ...fairly(row), key: "r0" }), /line 2: the key "r0" is no reply of this run/],
  [() => ({}), /has no labels/],
])("a faulty sheet is named, and no sheet is stored (%#)", async (mark, message) => {
  const folder = await wordProblems();
  await expect(readSheets(folder, [marked(folder, "a.csv", fairly), marked(folder, "b.csv", mark)])).rejects.toThrow(
    message,
  );
  expect(reasoningOf(folder)).toBeUndefined();
});
