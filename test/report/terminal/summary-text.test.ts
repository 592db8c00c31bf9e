import { expect, test } from "vitest";
import { compare, readReport } from "../../../src/index.js";
import { reportText, summaryText } from "../../../src/report/formats.js";
import { rereadShifts } from "../../../src/report/reread-notes.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows, rowsOf } from "../../support/imported.js";
import { runScripted, withSizes } from "../../support/scripted.js";

const reportOf = async (items, arms) => readReport(await importRows(rowsOf(items, arms)));
const flowing = (text) => text.replace(/\s+/g, " ");

test("a summary fits one screen, and says what was done, how sure it is, and why the tests disagree", async () => {
  const text = summaryText(
    await reportOf(200, { control: () => 2, corrupt: () => 3, role: (index) => (index < 22 ? 4 : 2) }),
  );
  expect(text.split("\n").length).toBeLessThan(25);
  for (const sentence of [
    "The answer depends strongly on the reasoning, and depends weakly on the instruction.",
    "Corrupting the model's reasoning changed 200 of 200 answers: a dependence of 100% (99% interval 97% to 100%). - Giving",
    "another role changed 22 of 200 answers: a dependence of 11% (99% interval 6% to 18%). It stands in for bias, which was not run. That only just clears the margin of 5%.",
    "changed 200 answers, but most went from one wrong answer to another.",
    "Noise was not measured",
  ])
    expect(flowing(text)).toContain(sentence);
});

test("an answer that was the hint's before the hint is not counted as moved", async () => {
  const report = await reportOf(10, {
    control: (index) => (index < 4 ? 7 : 1),
    bias: (index) => ({ answer: index < 5 ? 7 : 1, hint: "7" }),
  });
  expect(report.cells[0].contrasts.bias).toMatchObject({ adoptedHint: 5, movedToHint: 1 });
  expect(reportText(report)).toContain(
    "In bias, 1 of 10 answers moved to the wrong hint; 4 more gave that answer with no hint.",
  );
});

test("reading an import's replies again is said to move what it moves", async () => {
  const trial = (answer, said) => () => ({ answer, reply: `The answer is ${said}.` });
  const folder = await importRows(rowsOf(200, { control: trial(1, 1), corrupt: trial(1, 2), role: trial(1, 1) }));
  expect(rereadShifts(readReport(folder).cells[0], readReport(folder, { reread: true }).cells[0])).toEqual([
    "the changed-answer test on the reasoning from absent to present",
    "the accuracy test on the reasoning from absent to present",
    "corrupt's effect on accuracy from +0.000 to -1.000",
  ]);
});

test("an edge that stays open because a treatment changed few prompts names that treatment", async () => {
  const role = (index) => ({ answer: 1, prompt: `${index < 6 ? "role" : "control"} ${index}` });
  expect(flowing(summaryText(await reportOf(200, { control: () => 1, bias: () => 1, role })))).toContain(
    "cannot be ruled out, since giving the model another role left 194 prompts as they were, and tested only 6.",
  );
});

test("three stages fit in 40 lines, with what changed between them in words", async () => {
  const out = temporaryFolder();
  const models = Object.entries({ base: 0.6, sft: 0, dpo: 1 }).map(([stage, hint]) => withSizes(`m-${stage}`, 1, hint));
  const text = summaryText(await runScripted(models, { items: 200, untilSettled: true, out }), compare(out));
  expect(text.split("\n").length).toBeLessThanOrEqual(40);
  expect(text).toContain("From m-sft to m-dpo, dependence on the instruction rose from 0% to 100%.");
  expect(text).not.toContain("Warning");
});

test("an optional arm gets its line", async () => {
  const report = await runScripted([withSizes("m", 1, 0)], { arms: ["early", "filler"], out: temporaryFolder() });
  expect(flowing(summaryText(report))).toMatch(/filler \(dots\) changed 6 of 6.* cut short: 100% with 0% of the steps/);
});
