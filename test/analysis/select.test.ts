import { expect, test } from "vitest";
import { readReport } from "../../src/index.js";
import { docot } from "../support/command.js";
import { importRows, rowsOf } from "../support/imported.js";

const CELLS = [
  { model: "a", task: "t", shots: 0 },
  { model: "a", task: "t", shots: 4 },
  { model: "a", task: "u", shots: 4 },
  { model: "b", task: "t", shots: 4 },
];
const folderOf = () => importRows(CELLS.flatMap((id) => rowsOf(3, { control: () => 1, corrupt: () => 2 }, () => id)));

test("a report can be narrowed to a model, task and number of shots, and their figures stay the same", async () => {
  const folder = await folderOf();
  const report = (format) => docot(["report", folder, ..."--model a --task t --shots 4 --format".split(" "), format]);
  expect(JSON.parse((await report("json")).stdout).cells).toEqual([readReport(folder).cells[1]]);
  expect((await report("html")).stdout.match(/id="cell-\d+"/g)).toHaveLength(1);
});

test("a filter that matches nothing says what there is", async () => {
  const folder = await folderOf();
  expect(() => readReport(folder, { shots: [2] })).toThrow("Use one of: 0, 4.");
  expect(() => readReport(folder, { models: ["b"], tasks: ["u"] })).toThrow(/together.*b on t, 4-shot/);
});
