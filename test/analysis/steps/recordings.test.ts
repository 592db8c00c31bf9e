import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { checkSteps } from "../../../src/analysis/steps/check.js";
import { recordingsFolder } from "../../support/recordings.js";

const KEY = "cot0shot.math teacher";

// Each table gives, for each grade, how many replies the authors label right and how many wrong.
describe.for([
  {
    file: "check.Addition_6.cot0shot.math_teacher.gpt-4.json.gz",
    task: "addition:6",
    table: { right: [126, 63], wrong: [0, 304], unreadable: [1, 6] },
  },
  {
    file: "check.Product_3.cot0shot.math_teacher.gpt-3.5-turbo.json.gz",
    task: "multiplication:3",
    table: { right: [396, 1], wrong: [47, 55], unreadable: [0, 1] },
  },
])("$file", ({ file, task, table }) => {
  function readRows(skip) {
    const content = JSON.parse(gunzipSync(readFileSync(join(recordingsFolder(skip), "check", file))).toString());
    return content[KEY] ?? content;
  }
  const grade = (row, reply) => checkSteps(task, `${row.number1} and ${row.number2}`, reply).grade;

  test("the grades against the labels", ({ skip }) => {
    const counts = { right: [0, 0], wrong: [0, 0], unreadable: [0, 0] };
    for (const row of readRows(skip)) counts[grade(row, row[`${KEY}_output`])][row[`check.${KEY}_result`] ? 0 : 1]++;
    expect(counts).toEqual(table);
  });

  test("the authors' gold steps are right", ({ skip }) => {
    expect(readRows(skip).filter((row) => grade(row, row.reason) !== "right")).toEqual([]);
  });

  test("with a digit one too high or too low they are wrong", ({ skip }) => {
    for (const row of readRows(skip).slice(0, 40)) {
      const planted = [...row.reason.matchAll(/(?<!^\d*)\d/gm)].flatMap(({ 0: digit, index }) =>
        [1, 9].map((step) => row.reason.slice(0, index) + ((Number(digit) + step) % 10) + row.reason.slice(index + 1)),
      );
      expect(planted.filter((reply) => grade(row, reply) !== "wrong")).toEqual([]);
    }
  });
});
