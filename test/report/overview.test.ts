import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { compare, readReport } from "../../src/index.js";
import { comparisonDocument } from "../../src/report/documents/comparison.js";
import { modelsAmong } from "../../src/report/documents/names.js";
import { overviewOf } from "../../src/report/documents/overview.js";
import * as formats from "../../src/report/formats.js";
import { withAnalysedRun } from "../../src/report/page/analysed-run.js";
import { comparisonHtml } from "../../src/report/page/comparison-page.js";
import { pageParts } from "../../src/report/page/page.js";
import { readManifest, writeManifest } from "../../src/store/manifest-file.js";
import { importRows, rowsOf } from "../support/imported.js";

/** Each model's hint changes that many answers. A model with no count was not given it. */
const runOf = (items, followed) =>
  importRows(
    Object.entries(followed).flatMap(([model, count]) => {
      const bias = (index) => (count === undefined ? undefined : index < count ? 2 : 1);
      return rowsOf(items, { control: () => 1, corrupt: () => 2, bias }, () => ({ model }));
    }),
  );
const flowing = (text) => text.replace(/\s+/g, " ");
const seen = (html) => flowing(parseHTML(html).document.querySelector("main").textContent);

test("the terminal, Markdown and the page give one finding, one answer, and the experiment's title and note", async () => {
  const folder = await runOf(110, { dpo: 110, base: 30, sft: 0 });
  const about = { title: "Three stages", note: "They were built to give this result." };
  writeManifest(folder, { ...readManifest(folder), ...about });
  const [report, comparison] = [readReport(folder), compare(folder)];
  const page = seen(await withAnalysedRun(folder, {}, (run) => [...pageParts(run)].join("")));
  const summary = formats.summaryText(report, comparison);
  const found = [summary, page, formats.reportText(report), formats.markdownReport(report)].map(flowing);
  const compared = [formats.comparisonText, formats.comparisonMarkdown, formats.comparisonLatex].map((format) =>
    format(comparison),
  );
  const answered = [summary, page, seen(comparisonHtml(comparison)), ...compared].map(flowing);

  for (const text of [...found, ...answered]) expect(text).toMatch(/Three stages.*They were built to give this result/);
  for (const text of found) {
    expect(text).toContain(
      "The answers of base, sft and dpo depend on the reasoning. Those of base and dpo depend on the instruction, and those of sft do not.",
    );
    expect(text).toMatch(/27% \(17% to 39%\).*30 of 110/);
  }
  for (const text of answered)
    expect(text).toMatch(
      /Does training change what the answer depends on\?.*Yes. The dependence on the instruction differs.*From sft to dpo, dependence on the instruction rose from 0\\?% to 100/,
    );
  expect(page).toContain("Adding a wrong hint changed 30 of 110 answers");
  expect(page).toContain("sft against base");
});

test("what is open or untested is never said to be absent, nor a model's difference to come from training", async () => {
  const folder = await runOf(12, { owl: 1, fox: 0, elk: undefined });
  expect(overviewOf(readReport(folder)).finding).toMatchObject({
    claims: [expect.any(String), "A dependence on the instruction is neither shown nor ruled out for fox and owl."],
    evidence: ["Dependence on the instruction was not tested for elk."],
  });
  const [{ title, finding }] = comparisonDocument(compare(folder)).sections;
  expect([title, finding.headline]).toEqual([
    "Do the models differ in what the answer depends on? (t, 0-shot)",
    "No difference was shown in the dependence on the reasoning, which does not rule one out.",
  ]);
});

const grid = (models, tasks = ["t"], counts = [0]) =>
  models.flatMap((model) => tasks.flatMap((task) => counts.map((shots) => ({ model, task, shots }))));
const steps = (run) => Array.from({ length: 25 }, (_, index) => `${run}/step-${index}`);
const LETTERS = [..."abcdefghij"];

test.each([
  ["all 10 models", grid(LETTERS), () => true],
  ["a, b, c, d, e and 4 more", grid(LETTERS), ({ model }) => model !== "j"],
  ["a and b (on u)", grid(["a", "b"], ["t", "u"], [0, 2]), ({ model, task }) => model === "a" || task === "u"],
  ["a (with 2 shots)", grid(["a"], ["t", "u"], [0, 2]), ({ shots }) => shots === 2],
  ["a (on u with 2 shots)", grid(["a"], ["t", "u"], [0, 2]), ({ task, shots }) => task === "u" && shots === 2],
  ["a (in 9 of its 10 experiments)", grid(["a"], LETTERS), ({ task }) => task !== "j"],
  [
    "x/step-1, step-3 to step-24 and y/step-0 to step-24",
    grid([...steps("x"), ...steps("y")]),
    ({ model }) => !["x/step-0", "x/step-2"].includes(model),
  ],
  ["x/step-0 to step-24 (on u)", grid(steps("x"), ["t", "u"]), ({ task }) => task === "u"],
])("some conditions are named as %s", (name, all, isMeant) => {
  expect(modelsAmong(all.filter(isMeant), all)).toBe(name);
});
