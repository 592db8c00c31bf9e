import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { textOf } from "../../src/analysis/sentence.js";
import { readReport } from "../../src/index.js";
import { allCaveats } from "../../src/report/document.js";
import { reportDocument } from "../../src/report/documents/report.js";
import { latexReport, markdownReport, reportText } from "../../src/report/formats.js";
import { csvReport } from "../../src/report/writers/csv.js";
import { temporaryFile } from "../support/files.js";
import { temporaryFolder } from "../support/folders.js";
import { activeIn, HOSTILE_NAME, hostileRun, hostileText } from "../support/hostile.js";
import { importRows, rowsOf } from "../support/imported.js";
import { runScripted, scriptedModel } from "../support/scripted.js";

const FORMATS = { reportText, markdownReport, latexReport, csvReport };

/** Corrupting the reasoning loses 30 of 40 right answers, and the role changes none. */
async function smallReport() {
  const role = (index) => (index < 38 ? 1 : { outcome: "failed", reply: null, reason: "the server hung up" });
  const report = readReport(
    await importRows(rowsOf(40, { control: () => 1, corrupt: (index) => (index < 30 ? 2 : 1), role })),
  );
  report.cells[0].arms.role.pending = 7;
  return report;
}

test.each(Object.keys(FORMATS))(
  "%s keeps warnings, failures and unfinished work, and prints no control",
  async (name) => {
    const text = FORMATS[name](await smallReport()).replace(/\s+/g, " ");
    expect(text).toContain("Warning (ceiling): Accuracy in control is 1.000");
    expect(text).toContain("Warning (noise-unmeasured)");
    expect(text).toContain("Unfinished: 7 trials have not run");
    expect(text).toContain("Left out (2): the server hung up.");
    expect(activeIn(FORMATS[name](readReport(await hostileRun())))).toEqual([]);
  },
);

test.each(Object.keys(FORMATS))("%s has every caveat and note of the document", async (name) => {
  const report = await smallReport();
  const letters = (text) => text.replace(/\\[a-z]+|[^a-z\d]/gi, "");
  const [section] = reportDocument(report).sections;
  const said = [...allCaveats(section).map(({ message }) => message), ...section.notes.map(textOf)];
  expect(said.length).toBeGreaterThan(4);
  for (const sentence of said) expect(letters(FORMATS[name](report))).toContain(letters(sentence));
});

test("the CSV has a row for each arm, with the report's own numbers", async () => {
  const report = await smallReport();
  const { p, interval, strict } = report.cells[0].contrasts.corrupt;
  expect(parse(csvReport(report), { columns: true, cast: true })).toMatchObject([
    { arm: "control", accuracy: 1, ate: "", finished: "false", paper_structure: "causal-chain" },
    { arm: "corrupt", baseline: "control", ate: -0.75, p, ate_low: interval[0], strict_high: strict.interval[1] },
    { arm: "role", n: 38, failed: 2, pending: 7, warnings: "ceiling noise-unmeasured verdicts-disagree" },
  ]);
});

test("Markdown has the figures, and no name adds a heading or a column", async () => {
  expect(markdownReport(await smallReport())).toContain("| ↳ corrupt (corrupted reasoning) | 40 | 0.250 | -0.750\\* |");
  const blocks = markdownReport(readReport(await hostileRun())).split("\n\n");
  expect(blocks.join("\n").match(/^## /gm)).toHaveLength(4);
  const overview = blocks.find((block) => block.startsWith("| ")).split("\n");
  expect(overview.map((line) => line.replace(/\\./g, "").split("|").length - 2)).toEqual(
    Array(overview.length).fill(6),
  );
  expect(blocks.join()).toMatch(/Unfinished: \d trials of .* have failed or not run/);
});

test("the LaTeX table has the paper's rows, and its own marks for what is unfinished", async () => {
  const lines = latexReport(await smallReport()).split("\n");
  const rows = [
    "{Controlled (own reasoning)} & 1.000",
    "\\quad{Treated (corrupt: corrupted reasoning)} & $-$0.750\\rlap{*}",
    "\\quad{Treated (role: another role)} & $+$0.000",
    "{Implied SCM type (paper)} & {I}",
    "{Implied SCM type (strict)} & {?}",
    "{Unfinished: trials not run} & 7",
    "{Trials failed} & 2",
  ];
  expect(lines).toEqual(expect.arrayContaining(rows.map((row) => `${row} \\\\`)));
});

test("pdflatex compiles many models and tasks, all arms and any name, and nothing leaves the page", async (context) => {
  context.skip(spawnSync("pdflatex", ["--version"]).error !== undefined, "pdflatex is not installed");
  const report = await runScripted([scriptedModel("m")], { arms: ["all"], items: 3, out: temporaryFolder() });
  const [full] = report.cells;
  const names = [HOSTILE_NAME, "x".repeat(3000), "数".repeat(300), ...fc.sample(hostileText, 37)];
  const custom = Object.fromEntries(names.map((name) => [name, full.contrasts.corrupt]));
  const cells = [
    ...names.map((task) => ({ ...full, model: "many tasks", task })),
    ...names.map((model) => ({ ...full, model })),
    { ...full, model: "many arms", contrasts: { ...full.contrasts, ...custom } },
    ...readReport(await hostileRun()).cells.map((cell) => ({ ...cell, shots: 1 })),
  ];
  for (const shown of [cells, []]) {
    const file = temporaryFile("report.tex", latexReport({ ...report, cells: shown }));
    const flags = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"];
    const { status, stdout } = spawnSync("pdflatex", [...flags, file], { cwd: dirname(file), encoding: "utf8" });
    expect(status, stdout.slice(-2000)).toBe(0);
    expect(stdout).toContain("Output written on report.pdf");
    expect(stdout).not.toMatch(/Float too large|Overfull \\vbox|Overfull \\hbox \(\d{2,}\./);
  }
});
