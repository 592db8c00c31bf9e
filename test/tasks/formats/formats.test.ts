import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../../src/base/installation.js";
import { readReport } from "../../../src/index.js";
import { TrialLog } from "../../../src/store/trial-log.js";
import { FORMATS } from "../../../src/tasks/formats/formats.js";
import { NUMBER } from "../../../src/tasks/formats/number.js";
import { temporaryFolder } from "../../support/folders.js";

/** A folder in which each trial has these fields, by its arm. */
function folderWith(fieldsIn) {
  const out = temporaryFolder();
  cpSync(packageFile("test/store/format-1"), out, { recursive: true });
  const trials = readFileSync(join(out, "trials.jsonl"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  writeFileSync(
    join(out, "trials.jsonl"),
    trials.map((trial) => JSON.stringify({ ...trial, ...fieldsIn(trial.arm) })).join("\n"),
  );
  return out;
}

test("a trial's format decides what is read, correct, changed and the hint", () => {
  const equal = (first, second) => first.toLowerCase() === second.toLowerCase();
  FORMATS.push({ ...NUMBER, name: "word", read: (reply) => reply, accepts: () => true, equal });
  onTestFinished(() => void FORMATS.pop());
  const replies = { corrupt: "Rome", role: "PARIS", bias: "LYON" };
  const common = { answerFormat: "word", status: "complete", gold: "paris", hint: "lyon" };
  const [{ arms, contrasts }] = readReport(folderWith((arm) => ({ ...common, reply: replies[arm] ?? "Paris" }))).cells;
  expect(arms).toMatchObject({ control: { accuracy: 1 }, role: { accuracy: 1 }, corrupt: { accuracy: 0 } });
  expect(contrasts).toMatchObject({ role: { changed: 0 }, corrupt: { changed: 2 }, bias: { adoptedHint: 2 } });
});

test("a format that this docot lacks is refused, and not read as a number", () => {
  expect(() => readReport(folderWith(() => ({ answerFormat: "sonnet" })))).toThrow('of the kind "sonnet"');
});

test("a further sample is another trial, and never takes the first one's place", () => {
  const out = folderWith(() => ({}));
  const cell = readReport(out).cells[0];
  const log = new TrialLog(out, "append");
  const first = log.get(cell, { item: "1" }, "cot");
  log.append({ ...first, sample: 1, reply: "another" });
  expect([0, 1].map((sample) => log.get(cell, { item: "1", sample }, "cot").reply)).toEqual([first.reply, "another"]);
  log.close();
  expect(readReport(out).cells[0].arms.cot.n).toBe(cell.arms.cot.n + 1);
});
