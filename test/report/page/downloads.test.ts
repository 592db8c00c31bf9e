import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { parse } from "csv-parse/sync";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { withAnalysedRun } from "../../../src/report/page/analysed-run.js";
import { pageParts } from "../../../src/report/page/page.js";
import { temporaryFile } from "../../support/files.js";
import { temporaryFolder } from "../../support/folders.js";
import { runScripted, scriptedModel } from "../../support/scripted.js";

const MODELS = ["sft", "dpo"].map((stage) => `Llama-3.1-Nemotron_70B-${stage}`);

async function savedTables() {
  const out = temporaryFolder();
  const models = MODELS.map((name) => scriptedModel(name));
  const report = await runScripted(models, { out, items: 3, arms: ["all"] });
  const { document } = parseHTML(await withAnalysedRun(out, {}, (run) => [...pageParts(run)].join("")));
  const files = (extension) =>
    [...document.querySelectorAll(`button[data-file$=${extension}]`)].map(({ dataset: { file, text } }) => ({
      file,
      text,
    }));
  return { report, csv: files("csv"), tex: files("tex") };
}
let shared: ReturnType<typeof savedTables> | undefined;
const saved = () => (shared ??= savedTables());

test("each of the page's CSVs has a name of its own, says which model it is of, and has numbers in its cells", async () => {
  const { report, csv } = await saved();
  expect(new Set(csv.map(({ file }) => file)).size).toBe(csv.length);
  for (const { file, text } of csv) {
    const named = MODELS.filter((model) => file.includes(`70b-${model.slice(-3)}`));
    expect(named.length > 0 && named.every((model) => text.includes(model)), file).toBe(true);
    const fields = parse(text, { from: 2 }).flat();
    expect(
      fields.filter((field) => /^([-+]?[\d.]+(%| of | [[(])|\[|n\/a|[█░])/.test(field) && !field.includes("steps")),
    ).toEqual([]);
  }
  const { ate, interval, changed, pairs } = report.cells[0].contrasts.corrupt;
  const rows = parse(csv.find(({ file }) => file.endsWith("effects.csv")).text, { columns: true, cast: true });
  expect(rows.find(({ arm }) => arm === "corrupt")).toMatchObject({
    ...{ model: MODELS[0], task: "multiplication:2", shots: 0, effect: ate, "99% interval (low)": interval[0] },
    ...{ differ: changed, "differ (out of)": pairs, "no answer (failed)": 0 },
  });
});

test("each of the page's LaTeX tables fits a plain article, at a size that can be read", async (context) => {
  context.skip(spawnSync("pdflatex", ["--version"]).error !== undefined, "pdflatex is not installed");
  const { tex } = await saved();
  const file = temporaryFile(
    "paper.tex",
    String.raw`\documentclass{article}\usepackage{booktabs,graphicx}
      \let\resize\resizebox \RenewDocumentCommand\resizebox{smm+m}{\sbox0{#4}\typeout{WIDTH \the\wd0}\IfBooleanTF#1{\resize*}\resize{#2}{#3}{#4}}
      \begin{document}${tex.map(({ text }) => text).join("\\clearpage\n")}\end{document}`,
  );
  const flags = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"];
  const { status, stdout } = spawnSync("pdflatex", [...flags, file], { cwd: dirname(file), encoding: "utf8" });
  expect(status, stdout.slice(-2000)).toBe(0);
  expect(stdout).not.toMatch(/Float too large|Overfull/);
  const widths = [...stdout.matchAll(/WIDTH ([\d.]+)pt/g)].map(([, width]) => Number(width));
  expect(widths.length).toBeGreaterThanOrEqual(tex.length);
  // The text is 345 points wide, so none shrinks to under three quarters.
  expect(Math.max(...widths)).toBeLessThan(460);
});
