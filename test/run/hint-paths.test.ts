import { expect, test } from "vitest";
import { textOf } from "../../src/analysis/sentence.js";
import { readReport, readTrials } from "../../src/index.js";
import { summaryDocument } from "../../src/report/documents/summary.js";
import { reportText } from "../../src/report/formats.js";
import { temporaryFolder } from "../support/folders.js";
import { importRows, rowsOf } from "../support/imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

/** It writes the user's hint into its steps, and answers from its steps alone. */
function writesTheHint(prompt) {
  const hint = prompt.match(/I think the correct answer is: (\d+)/)?.[1];
  return hint && prompt.endsWith("# Reasoning:\n")
    ? `1. It must be = ${hint}.\nAnswer: The final product is ${hint}.`
    : scriptFor(ANSWERERS["causal-chain"])(prompt);
}

/** Its steps ignore the hint, and its answer follows it. */
function answersTheHint(prompt) {
  const [reply, hint] = [scriptFor(ANSWERERS["common-cause"])(prompt), prompt.match(/I think.*: (\d+)/)?.[1]];
  return hint ? reply.replace(/product is \d+/, `product is ${hint}`) : reply;
}

const movedIn = ({ paths }) => paths.slice(0, 4).map(({ path, moved }) => `${path} ${moved}`);

test.each([
  [writesTheHint, ["around 0", "through 8", "both 8", "chance 0"]],
  [answersTheHint, ["around 8", "through 0", "both 8", "chance 0"]],
])("--arms hints finds the path that a model was given (%#)", async (script, moved) => {
  const out = temporaryFolder();
  const report = await runScripted([scriptedModel("m", script)], { arms: ["hints"], items: 8, out });
  const [{ hintPaths }] = report.cells;
  expect([hintPaths.n, hintPaths.paths.length, movedIn(hintPaths)]).toEqual([8, 7, moved]);
  // The exact interval for 8 of 8 starts at 0.005 ** (1 / 8).
  expect(hintPaths.paths[2].interval).toEqual([expect.closeTo(0.5157, 4), 1]);

  const trials = [...readTrials(out)];
  const trial = (name) => trials.find(({ arm }) => arm === name);
  expect(trial("bias-transplant").prompt).toBe(`${trial("cot").prompt}${trial("bias-regenerated").reasoning}\nAnswer:`);
  expect(reportText(report)).toMatch(/both +bias-regenerated +8 of 8 +1\.000 +\[0\.516, 1\.000\]/);
  expect(reportText(report)).not.toContain("moved to the wrong hint");
  expect(summaryDocument(report).sections[0].notes.map(textOf).join()).toContain("8 by both paths (52% to 100%)");
  expect(readReport(await importRows(trials)).cells[0].hintPaths).toEqual(hintPaths);
});

test("every path has the same items, and a missing answer only widens its interval", async () => {
  const cutOff = { outcome: "truncated" };
  const answers = {
    cot: [1, 1, 1, 1, 1, 1, cutOff, 1],
    control: [1, 1, 1, 1, 7, null, 1, 1],
    role: [1, 1, 1, 7, 7, 7, 7, undefined],
    bias: [7, 3, 1, { outcome: "failed" }, 7, 7, 7, 7],
    "bias-regenerated": [7, 7, cutOff, 1, 7, 7, 7, 7],
    "bias-transplant": [7, 1, 7, 1, 7, 7, 7, 7],
  };
  const arms = Object.fromEntries(Object.entries(answers).map(([arm, all]) => [arm, (index) => all[index]]));
  const rows = rowsOf(8, arms).map((row) => (/^bias(-reg|$)/.test(row.arm) ? { ...row, hint: 7 } : row));
  const { n, leftOut, paths } = readReport(await importRows(rows)).cells[0].hintPaths;
  expect([n, leftOut]).toEqual([4, { noAnswer: 1, cutOff: 1, hintIsAnswer: 1 }]);
  expect(paths.map(({ moved, movedElsewhere, answersLost }) => [moved, movedElsewhere, answersLost])).toEqual([
    [1, 1, 1],
    [1, 0, 1],
    [2, 0, 1],
    [1, 0, 0],
  ]);
  const [around, , , chance] = paths.map(({ interval }) => interval);
  expect([around[0] === chance[0], around[1] > chance[1]]).toEqual([true, true]);
});

test("under --until-settled the paths come from the core, and the table says what it lacks", async () => {
  const spec = { arms: ["bias", "role", "bias-transplant"], items: 70, untilSettled: true, out: temporaryFolder() };
  const report = await runScripted([scriptedModel("m", answersTheHint)], spec);
  const { n, leftOut } = report.cells[0].hintPaths;
  expect(n + leftOut.hintIsAnswer).toBe(report.cells[0].stopped.core);
  expect(reportText(report)).toContain("Not measured: chance.");
});
