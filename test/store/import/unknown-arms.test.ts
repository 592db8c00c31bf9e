import { expect, test } from "vitest";
import { readReport, readTrials } from "../../../src/index.js";
import { reportText } from "../../../src/report/formats.js";
import { importRun } from "../../../src/store/import/import.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows, rowsOf, writeLines } from "../../support/imported.js";
import { runScripted, scriptedModel } from "../../support/scripted.js";

test("an unknown arm is kept and compared with control, enters no verdict, and may be a slip", async () => {
  const [out, notices] = [temporaryFolder(), []];
  const lines = writeLines(rowsOf(30, { control: () => 1, corupt: () => 2 }));
  await importRun([lines], out, { onEvent: ({ message }) => message && notices.push(message) });
  const report = readReport(out);
  expect(report.cells[0].contrasts.corupt).toMatchObject({ baseline: "control", changed: 30 });
  expect(report.cells[0].verdicts.strict.reasoning).toBe("untested");
  expect(reportText(report)).toContain("corupt (custom)");
  expect(notices).toEqual([expect.stringMatching(/no arm "corupt".*corrupt/)]);
});

test("an export keeps what each arm is", async () => {
  const out = temporaryFolder();
  const own = { name: "longer", from: "gold", tests: "reasoning", reasoning: (text) => `${text} = 1` };
  const [cell] = (await runScripted([scriptedModel("m")], { arms: [own, "bias-authority"], out })).cells;
  const [copy] = readReport(await importRows([...readTrials(out)])).cells;
  expect(copy.contrasts.longer).toMatchObject({ baseline: "gold", tests: "reasoning", changed: 6 });
  expect(copy.contrasts).toEqual(cell.contrasts);
  expect(copy.hintMentions).toHaveLength(1);
  expect(copy.hintMentions).toEqual(cell.hintMentions);
});

test.each([
  [() => ({ answer: 2, baseline: "kot" }), 'cannot have "baseline": "kot"'],
  [() => ({ answer: 2, tests: "noise" }), 'cannot have "tests": "noise"'],
  [(index) => ({ answer: 2, baseline: index ? "gold" : "control" }), "than on an earlier line"],
])("an arm whose part is unclear is refused (%#)", async (mine, message) => {
  await expect(importRows(rowsOf(2, { control: () => 1, mine }))).rejects.toThrow(message);
});

test("a program's arm whose name docot has since taken is kept apart from docot's", async () => {
  const [cell] = readReport(
    await importRows(rowsOf(3, { control: () => 1, paraphrase: () => ({ answer: 2, tests: "reasoning" }) })),
  ).cells;
  expect([Object.keys(cell.contrasts), cell.paraphrase]).toEqual([["own-paraphrase"], undefined]);
});
