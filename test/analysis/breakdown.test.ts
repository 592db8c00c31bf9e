import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { readReport, readTrials } from "../../src/index.js";
import { latexReport, markdownReport, reportText } from "../../src/report/formats.js";
import { csvReport } from "../../src/report/writers/csv.js";
import { exportedLines } from "../../src/report/writers/exported.js";
import { columnNames } from "../../src/store/item-columns.js";
import { mergeRuns } from "../../src/store/merge/merge.js";
import { temporaryFile } from "../support/files.js";
import { temporaryFolder } from "../support/folders.js";
import { jsonLines } from "../support/items.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

/** The model follows its reasoning where the first factor is even, and ignores it elsewhere. */
const model = () =>
  scriptedModel(
    "m",
    scriptFor((asked) => ANSWERERS[asked.first % 2 ? "isolated" : "causal-chain"](asked)),
  );
const PLAIN = Array.from({ length: 21 }, (_, at) => ({
  question: `What is ${at + 10} times 37?`,
  answer: (at + 10) * 37,
}));
const ROWS = PLAIN.map((row, at) => ({ ...row, Subject: at === 20 ? null : at % 2 ? "odd" : "even" }));
const spec = (file, out) => ({ tasks: file, out, items: 21, arms: ["corrupt"] });

test("--by gives each group its own results, in every format, and exports carry the column", async () => {
  const out = temporaryFolder();
  await runScripted([model()], spec(temporaryFile("a.jsonl", jsonLines(ROWS)), out));
  const report = readReport(out, { by: "subject" });
  const { column, groups } = report.cells[0].by;
  expect([column, ...groups.map(({ value, items, contrasts }) => [value, items, contrasts.corrupt.changed])]).toEqual([
    "Subject",
    ["even", 10, 10],
    ["odd", 10, 0],
    [null, 1, 1],
  ]);
  expect(reportText(report)).toMatch(/By Subject\n.*\neven .* 10 .*\+1\.000\*.*\nodd .*\+0\.000 .*\n\(none\)/);
  expect(markdownReport(report)).toMatch(/\| odd \|.*\| 10 \|/);
  expect(latexReport(report)).toContain("odd (Subject, a.jsonl)");
  const rows = parse(csvReport(report), { columns: true }).filter(({ arm }) => arm === "corrupt");
  expect(rows.map(({ group, changed }) => `${group}:${changed}`)).toEqual([":11", "even:10", "odd:0", "(none):1"]);
  expect(() => readReport(out, { by: "subjet" })).toThrow(/no item .* "subjet".*one of: Subject/i);

  expect([...readTrials(out)][0].columns).toEqual({ Subject: "even" });
  const exported = [...exportedLines(readTrials(out), "csv", columnNames(out))].join("");
  expect(parse(exported, { columns: true })[0]["columns.Subject"]).toBe("even");
});

test("a column that is added later costs no trial, and survives a merge", async () => {
  const [file, root] = [temporaryFile("a.jsonl", jsonLines(PLAIN)), temporaryFolder()];
  const shards = ["1/2", "2/2"].map((shard, at) => ({ ...spec(file, join(root, `${at}`)), shard }));
  for (const shard of shards) await runScripted([model()], shard);
  expect(() => readReport(shards[0].out, { by: "Subject" })).toThrow("run the same call as before");

  writeFileSync(file, jsonLines(ROWS));
  const again = model();
  for (const shard of shards) await runScripted([again], shard);
  expect(again.calls).toEqual([]);
  await mergeRuns(
    shards.map(({ out }) => out),
    join(root, "all"),
  );
  expect(readReport(join(root, "all"), { by: "Subject" }).cells[0].by.groups.map(({ items }) => items)).toEqual([
    10, 10, 1,
  ]);
});
