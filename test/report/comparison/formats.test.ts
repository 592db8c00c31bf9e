import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { parse } from "csv-parse/sync";
import { DOMParser } from "linkedom";
import { expect, test } from "vitest";
import { compare } from "../../../src/index.js";
import { comparisonLatex, comparisonMarkdown, comparisonText } from "../../../src/report/formats.js";
import { comparisonHtml } from "../../../src/report/page/comparison-page.js";
import { writeComparisonPlots } from "../../../src/report/plots/files.js";
import { comparisonCsv } from "../../../src/report/writers/csv.js";
import { docot } from "../../support/command.js";
import { startFakeServer } from "../../support/fake-server.js";
import { temporaryFile } from "../../support/files.js";
import { temporaryFolder } from "../../support/folders.js";
import { activeIn, HOSTILE_NAME, hostileRun } from "../../support/hostile.js";
import { importRows, rowsOf } from "../../support/imported.js";
import { nastyRun } from "../../support/page-runs.js";

const PROSE = { comparisonText, comparisonMarkdown, comparisonLatex, comparisonHtml };

/** The hint changes that many of 20 answers. A model with no count was not given it. */
const rowsFor = (followed, task = "t") =>
  Object.entries(followed).flatMap(([model, count]) => {
    const bias = (index) => (count === undefined ? undefined : index < count ? 2 : 1);
    return rowsOf(20, { cot: () => 1, control: () => 1, corrupt: () => 2, bias }, () => ({ model, task }));
  });
const stages = () => importRows(rowsFor({ base: 5, sft: 13, dpo: undefined }));

function figuresOf(comparison) {
  const paths = writeComparisonPlots(comparison, temporaryFolder());
  const [sizes, map] = paths.map((path) =>
    new DOMParser().parseFromString(readFileSync(path, "utf8"), "image/svg+xml"),
  );
  return { sizes, map, names: paths.map((path) => basename(path)) };
}
const wordsOf = (svg) => [...svg.querySelectorAll("text")].map((text) => text.textContent).join(" ");

test.each(Object.keys(PROSE))(
  "%s gives the sizes first, then accuracy and verdicts, with the caveats",
  async (name) => {
    const text = PROSE[name](compare(await stages())).replace(/\s+/g, " ");
    expect(text).toMatch(/sft\b.*?1\.000 \[0\.767, 1\.000\].*?0\.650 \[0\.343, 0\.886\].*?1\.000.*?full-connection/);
    expect(text).toMatch(/dpo\b.*?1\.000 \[0\.767, 1\.000\].{0,80}?not measured/);
    expect(text).toContain("No prompt was asked twice");
    expect(text).toContain("Trend over 3 points, from base to dpo");
    expect(activeIn(PROSE[name](compare(await hostileRun())))).toEqual([]);
  },
);

test("the terminal's tables fit 100 columns, and --pairwise shows the effects on accuracy", async () => {
  const comparison = compare(await stages());
  expect(comparisonText(comparison).match(/.{101,}/g)).toBeNull();
  expect(comparisonText(comparison)).not.toContain("effect of bias");
  expect(comparisonText(comparison, { pairwise: true })).toMatch(/effect of bias on accuracy +20 +-0.250 +-0.650/);
});

test("the CSV has a row for each model, and leaves empty what was not measured", async () => {
  const comparison = compare(await stages());
  const { interval } = comparison.tables[0].series[0].cells[1].sizes.instruction;
  expect(parse(comparisonCsv(comparison), { columns: true, cast: true })).toMatchObject([
    { label: "base", reasoning: 1, instruction: 0.25, run: 1 },
    { label: "sft", instruction: 0.65, instruction_low: interval[0], instruction_arm: "bias" },
    { label: "dpo", instruction: "", strict_instruction: "untested" },
  ]);
});

test("names stay text in the page", async () => {
  const page = new DOMParser().parseFromString(comparisonHtml(compare(await nastyRun())), "text/html");
  expect([page.querySelectorAll("script, img").length, page.querySelectorAll("svg").length]).toEqual([0, 1]);
});

test("each figure has its title, axes and caveats, and the map its corners", async () => {
  const { sizes, map, names } = figuresOf(compare(await stages()));
  expect(names).toEqual(["sizes", "map"].map((kind) => `base-sft-and-dpo-on-t-0-shot.${kind}.svg`));
  expect(wordsOf(sizes)).toMatch(/^Does training change.*20 items each.*Stage of training.*not measured \(dpo\)/);
  expect(wordsOf(map)).toMatch(/isolated causal chain common cause full connection.*not measured \(dpo\)/);
  expect(map.querySelectorAll('[aria-label="arrow"] path')).toHaveLength(1);
});

test("steps stand at their numbers, and unrelated models are not joined", async () => {
  const folder = await importRows(rowsFor({ "step-0": 0, "step-100": 5, "step-400": 20 }));
  const { sizes } = figuresOf(compare(folder));
  const [first, second, third] = [...sizes.querySelectorAll("circle")].map((dot) => Number(dot.getAttribute("cx")));
  expect((second - first) / (third - first)).toBeCloseTo(0.25);
  const joins = (svg) =>
    [...svg.querySelectorAll('[aria-label="line"] path, [aria-label="arrow"] path')].filter((path) =>
      /[LA]/.test(path.getAttribute("d")),
    );
  const apart = figuresOf(compare(folder, { oneRun: false }));
  expect([sizes, apart.sizes, apart.map].map((svg) => joins(svg).length)).toEqual([2, 0, 0]);
});

test("pdflatex compiles a long series, several tasks and any name, and nothing leaves the page", async (context) => {
  context.skip(spawnSync("pdflatex", ["--version"]).error !== undefined, "pdflatex is not installed");
  const long = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`step-${index}`, index]));
  const odd = { [HOSTILE_NAME]: 1, "[a]": 2, "*": 3, ["x".repeat(3000)]: 4 };
  const comparison = compare(await importRows([...rowsFor(long), ...rowsFor(odd, HOSTILE_NAME)]));
  for (const pairwise of [false, true]) {
    const file = temporaryFile("table.tex", comparisonLatex(comparison, { pairwise }));
    const flags = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"];
    const { status, stdout } = spawnSync("pdflatex", [...flags, file], { cwd: dirname(file), encoding: "utf8" });
    expect(status, stdout.slice(-2000)).toBe(0);
    expect(stdout).not.toMatch(/Float too large|Overfull \\vbox|Overfull \\hbox \(\d{2,}\./);
  }
});

test("a run of two models ends with their comparison, and the command writes the figures", async () => {
  const [out, plots] = [temporaryFolder(), temporaryFolder()];
  const servers = await Promise.all(["owl", "fox"].map((model) => startFakeServer({ models: [model] })));
  const models = servers.flatMap(({ url }) => ["--model", url]);
  const ran = await docot(["run", ...models, "--task", "addition:2", "--items", "2", "--out", out]);
  const compared = await docot(["compare", out, "--plots", plots]);
  expect(compared.stdout).toContain("not known to be steps of one training run, so owl is the reference");
  expect(ran.stdout).toMatch(/Do the models differ.*\n- From owl to \w+, no difference was shown.\n/s);
  expect(readdirSync(plots)).toHaveLength(2);
});
