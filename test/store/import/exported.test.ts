import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readReport, readTrials } from "../../../src/index.js";
import { importRun } from "../../../src/store/import/import.js";
import { docot } from "../../support/command.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows, rowsOf, writeLines } from "../../support/imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../../support/scripted.js";

const NAMED_FIELDS = "model task shots item arm prompt reply answer gold correct outcome".split(" ");
const results = ({ cells }) => cells.map(({ ownReasoning, goldReasoning, reread, ...cell }) => cell);

async function troubledRun(placement) {
  const script = scriptFor(ANSWERERS["full-connection"]);
  const outcomes = {
    1: { status: "failed", reason: "failed before the import" },
    2: { status: "skipped", reason: "skipped before the import" },
    3: { status: "truncated", reply: "It is 5", promptTokens: 1, replyTokens: 1 },
    4: "No idea.",
  };
  const model = scriptedModel(
    "m",
    (prompt, { group }) => (/I think/.test(prompt) && outcomes[group]) || script(prompt),
  );
  const out = temporaryFolder();
  return { out, report: await runScripted([model], { items: 20, shots: 2, placement, out }) };
}

test.each(["assistant", "user"])("a run with %s placement survives export and import", async (placement) => {
  const { out, report } = await troubledRun(placement);
  const trials = [...readTrials(out)];
  expect([...readTrials(await importRows(trials))]).toEqual(trials);

  const bare = await importRows(
    trials.map((trial) => Object.fromEntries(NAMED_FIELDS.map((key) => [key, trial[key]]))),
  );
  expect(results(readReport(bare))).toEqual(results(report));
  expect(results(readReport(bare, { reread: true }))).toEqual(results(report));
});

test("arms that are missing stay missing, and an imported folder takes no new trials", async () => {
  const out = await importRows(rowsOf(30, { gold: () => 1, "gold-bias": () => 2 }));
  const [{ arms, contrasts, verdicts }] = readReport(out).cells;
  expect([Object.keys(arms), Object.keys(contrasts)]).toEqual([["gold", "gold-bias"], ["gold-bias"]]);
  expect(contrasts["gold-bias"]).not.toHaveProperty("adoptedHint");
  const verdict = { reasoning: "untested", instruction: "present", structure: "untested" };
  expect(verdicts).toEqual({ paper: verdict, strict: verdict });
  await expect(runScripted([scriptedModel("m")], { out })).rejects.toThrow("holds imported trials");
});

const row = {
  model: "m",
  task: "t",
  shots: 0,
  item: "1",
  arm: "cot",
  prompt: "How many?",
  reply: "It is 1,200.",
  gold: 1200,
};

test.each([
  [{}, "1200", true],
  [{ gold: "1,200.0", answer: "1200.00" }, "1200", true],
  [{ answer: 7 }, "7", false],
  [{ answer: null }, null, false],
  [{ correct: false }, "1200", false],
  [{ outcome: "unparsed" }, null, false],
  [{ gold: "b", reply: "The answer is (B).", prompt: "Pick one." }, "B", true],
  [{ gold: "B", reply: "The answer is Lyon.", prompt: "Where?\nA) Paris\nB) Lyon" }, "B", true],
  [{ gold: "C", task: "folio", reply: "The statement is uncertain." }, "C", true],
  [
    { gold: 41, prompt: "Ann has 50 pears in 3 boxes and eats 9.", reply: "That leaves 41 in her 3 boxes." },
    "41",
    true,
  ],
])("%j has the answer %j", async (fields, answer, correct) => {
  expect([...readTrials(await importRows([{ ...row, ...fields }]))]).toMatchObject([{ answer, correct }]);
});

const withGolds = (golds, more) => golds.map((gold, item) => ({ ...row, item, gold, ...more }));

test.each([
  [["\\frac{\\sqrt{2}}{2}", "4"], "So $\\boxed{\\frac{1}{\\sqrt{2}}}$.", "expression"],
  [["Paris", "1969"], "The answer is paris.", "text"],
])("the golds %j show their kind, in whichever file they are", async (golds, reply, answerFormat) => {
  const [files, out] = [withGolds(golds, { reply }).map((line) => writeLines([line])), temporaryFolder()];
  await importRun(files, out);
  expect([...readTrials(out)]).toMatchObject([true, false].map((correct) => ({ answerFormat, correct })));
});

test("answers that docot cannot read keep their marks, and are never read again as all wrong", async () => {
  const out = await importRows([{ ...row, gold: "Paris", answer: "Paris", answerFormat: "number" }]);
  expect(readReport(out).cells[0].arms.cot.accuracy).toBe(1);
  expect(() => readReport(out, { reread: true })).toThrow("neither a number nor an option's letter");
});

test.each([
  [[row, '{"model": '], /line 2, cannot be read as JSON/],
  [[JSON.stringify(row).replace("}", `,"x":${"[".repeat(2e5)}${"]".repeat(2e5)}}`)], /line 1.*limit of 100 levels/],
  [withGolds([1, 2, 3, "N/A"]), /line 4: docot cannot read the gold answer "N\/A"/],
  [[{ ...row, gold: "Lyon", prompt: "Where?\nA) Paris\nB) Lyon" }], /line 1.*give a choice by its letter/],
  [[{ ...row, gold: undefined }], /line 1: gold: missing. A line needs model, task, shots, item, arm, reply and gold/],
  [[{ ...row, reply: null }], /line 1: there is no "reply"/],
  [[{ ...row, answer: null, correct: true }], /"correct" is true, yet/],
  [[{ ...row, answer: "3", outcome: "unparsed" }], /contradicts/],
  [[JSON.stringify(row).replace("1200}", "123456789012345678901}")], /must be in quotes/],
  [[row, { ...row, reply: "3" }], /line 2 gives another cot trial .*line 1/],
  [[row, { ...row, arm: "direct", gold: 3 }], /line 2 has the gold answer 3/],
])("a faulty line is named (%#)", async (rows, message) => {
  await expect(importRows(rows)).rejects.toThrow(message);
});

test("a repeated line and a name that no arm can have are listed", async () => {
  const { skipped, cells } = await importRun([writeLines([row, row, { ...row, arm: "<b>" }])], temporaryFolder());
  expect(cells).toMatchObject([{ arms: { cot: 1 } }]);
  expect(skipped.map(({ why }) => why)).toEqual([
    "they repeat an earlier line",
    expect.stringContaining('"<b>" cannot name an arm'),
  ]);
});

test.each([
  ["a.jsonl", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["a.jsonl.gz", (text) => gzipSync(text)],
  ["streamed.jsonl.gz", (text) => gzipSync(`${text}${" ".repeat(3e6)}`, { level: 0 })],
])("%s is read as PowerShell or gzip leaves it", async (name, save) => {
  const path = writeLines([{ ...row, model: "mé" }], name);
  writeFileSync(path, save(readFileSync(path, "utf8")));
  expect((await importRun([path], temporaryFolder())).cells).toMatchObject([{ model: "mé", arms: { cot: 1 } }]);
});

test.each([[[0, 1]], [[1, 2]]])("the command counts the trials of every sample, numbered %j", async (samples) => {
  const lines = writeLines(samples.map((sample) => ({ ...row, sample })));
  const { status, stdout } = await docot(["import", lines, "--out", temporaryFolder()]);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/1 items in cot\nImported 2 trials/)]);
});
