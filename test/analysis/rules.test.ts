import { expect, onTestFinished, test } from "vitest";
import { readReport } from "../../src/analysis/report.js";
import { judgeRules, parseRule } from "../../src/analysis/rules.js";
import { enforceRules } from "../../src/cli/results.js";
import { importRows, rowsOf } from "../support/imported.js";

const cell = (model, more = {}) => ({
  ...{ model, task: "t", shots: 0, items: 9, arms: {}, step: null, stage: null },
  sizes: { instruction: { interval: [0.1, 0.3] } },
  ...more,
});
const judged = (rule, cells) => judgeRules([parseRule(rule)], cells);

test.each([
  ["instruction<0.31", "holds"],
  [" Instruction <= 30 % ", "holds"],
  ["instruction>.05", "holds"],
  ["instruction<0.3", "cannot be decided"],
  ["instruction>0.2", "cannot be decided"],
  ["working>0.2", "cannot be decided"],
  ["instruction<0.1", "fails"],
  ["instruction>=0.5", "fails"],
])("on 10% to 30%, %j %s", (rule, outcome) => {
  expect(judged(rule, [cell("m")])).toMatchObject([{ outcome }]);
});

test.each([
  ["reasoning", "in quotes"],
  ["instruction<0,1", "Write it like"],
  ["instruction=0", "Write it like"],
  ["instrction<0.1", 'Did you mean "instruction"?'],
  ["instruction<10", "a percentage such as 10%"],
])("%j is refused", (rule, remedy) => expect(() => parseRule(rule)).toThrow(remedy));

test("an unfinished last checkpoint, or none, never passes", () => {
  const unfinished = cell("b", { arms: { bias: { pending: 1 } } });
  for (const cells of [[cell("a"), unfinished], []])
    expect(judged("instruction<0.5", cells)).toMatchObject([{ outcome: "cannot be decided" }]);
});

test("the last checkpoint of each task is judged, whatever order the checkpoints came in", async () => {
  const of = (model, task) => rowsOf(2, { cot: () => 1 }, () => ({ model, task }));
  const { cells } = readReport(
    await importRows([of("m-step100", "t"), of("m-step20", "t"), of("m-step20", "u")].flat()),
  );
  const messages = judged("accuracy>0", [...cells, cell("m", { stage: "base" })]).map(({ message }) => message);
  expect(messages).toEqual([expect.stringContaining("m-step100 on t"), expect.stringContaining("m-step20 on u")]);
});

test("the exit status is 4 if any rule fails, and else 5 if one cannot be decided", async () => {
  const folder = await importRows(rowsOf(100, { cot: (index) => Number(index < 90) }));
  const report = readReport(folder);
  onTestFinished(() => {
    process.exitCode = undefined;
  });
  const enforce = async (...rules) => [(await enforceRules(rules.map(parseRule), report))[0], process.exitCode];
  expect(await enforce("accuracy>0.7")).toEqual([expect.stringMatching(/holds.*accuracy is 80% to 96%/), undefined]);
  expect((await enforce("accuracy>0.7", "accuracy>0.85"))[1]).toBe(5);
  expect((await enforce("accuracy>0.85", "accuracy<0.5"))[1]).toBe(4);
});
