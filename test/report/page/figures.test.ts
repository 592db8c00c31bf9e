import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readReport } from "../../../src/index.js";
import { withAnalysedRun } from "../../../src/report/page/analysed-run.js";
import { writePlots } from "../../../src/report/plots/files.js";
import { listed, useBrowser } from "../../support/browser.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows, rowsOf } from "../../support/imported.js";
import { familyRun, NASTY, nastyRun } from "../../support/page-runs.js";
import { runScripted, scriptedModel } from "../../support/scripted.js";

const open = useBrowser();
const kinds = (page) => page.$$eval("figure:has(svg)", (all) => all.map(({ dataset }) => dataset.figure));

test("a family at two numbers of shots has every figure, in both themes and on a phone", async ({ skip }) => {
  const { out, report } = await familyRun();
  const page = await open(skip, out, { viewport: { width: 375, height: 700 } });
  expect(await page.textContent("h1")).toMatch(/^The answers of owl-sft and owl-dpo depend on the reasoning\./);
  const along = (what) => ["sizes", "map", `effects-by-${what}`, `accuracy-by-${what}`];
  const drawn = await kinds(page);
  expect(drawn.slice(0, 20)).toEqual(["stage", "stage", "shots", "shots", "shots"].flatMap(along));
  expect(drawn.slice(20, 26)).toEqual(["verdicts", "changes", "effects", "benefit", "reasoning", "early"]);
  expect(await page.getAttribute("[data-figure=sizes] svg", "aria-label")).toContain("for owl-base, owl-sft, owl-dpo");
  expect(await page.textContent("[data-figure=accuracy-by-stage] h3")).toBe("Does training change accuracy?");
  for (const [index, { verdicts }] of report.cells.entries()) {
    const edges = await page.locator(`#cell-${index} .card`).locator("g + text[text-anchor]").allTextContents();
    expect(edges).toEqual([verdicts.strict, verdicts.paper].flatMap((one) => [one.instruction, one.reasoning]));
  }

  const background = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  expect(await background()).toBeGreaterThan(200);
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).toBeLessThan(50);
  await page.click("nav >> text=Items");
  await listed(page);
  expect(await page.$$eval("html, dialog", (all) => all.map((one) => one.scrollWidth))).toEqual([375, 375]);

  await page.click("#close");
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  // An A4 page, less its margins.
  await page.setViewportSize({ width: 688, height: 1000 });
  await page.emulateMedia({ media: "print" });
  const unprinted = (all) =>
    all.filter((one) => !one.checkVisibility() || one.getBoundingClientRect().right > 688.5).length;
  expect(await page.$$eval("main :is(table, .plot > svg)", unprinted)).toBe(0);
});

test("the finding comes first, and each warning stands beside its figure", async ({ skip }) => {
  const folder = await importRows(
    rowsOf(40, { control: () => 2, repeat: (index) => (index ? 2 : 4), corrupt: () => 3 }),
  );
  const page = await open(skip, folder);
  const [cell] = readReport(folder).cells;
  expect(await page.textContent("h1")).toContain(
    "The answer depends strongly on the reasoning, and was not tested for dependence on the instruction.",
  );
  expect(await page.textContent("#overview")).toMatch(
    /changed 40 of 40 answers: a dependence of 9\d% \(99% interval \d+% to/,
  );
  const message = (wanted) => cell.warnings.find(({ code }) => code === wanted).message;
  const beside = (kind) => page.locator(`[data-figure=${kind}] .warnings li`).allTextContents();
  expect([await beside("verdicts"), await beside("changes"), await beside("effects")]).toEqual([
    [message("noisy"), message("verdicts-disagree")],
    [message("noisy")],
    [message("floor")],
  ]);
  expect((await page.locator("#overview .warnings").boundingBox()).y).toBeLessThan(500);
});

test("a dot stands at its effect, on a line as long as its interval", async ({ skip }) => {
  const folder = await importRows(rowsOf(40, { control: () => 1, corrupt: (index) => (index < 30 ? 2 : 1) }));
  const page = await open(skip, folder);
  const drawn = await page.$eval("[data-figure=effects] svg", (svg) => {
    const ticks = [...svg.querySelectorAll('[aria-label="x-axis tick label"] text')].map((tick) => ({
      value: Number(tick.textContent.replace("−", "-")),
      x: tick.transform.baseVal[0].matrix.e,
    }));
    const [first, last] = [ticks[0], ticks.at(-1)];
    const at = ({ baseVal }) =>
      first.value + ((baseVal.value - first.x) / (last.x - first.x)) * (last.value - first.value);
    const line = svg.querySelector('[aria-label="rule"][stroke-width="2"] line');
    return [svg.querySelector("circle").cx, line.x1, line.x2].map(at);
  });
  const { ate, interval } = readReport(folder).cells[0].contrasts.corrupt;
  expect(drawn).toEqual([ate, ...interval].map((value) => expect.closeTo(value, 4)));
});

test.for([
  ["format-1", "60725b06273497c7"],
  ["format-2", /Not applicable[\s\S]*only that program can repeat them: hurried/],
  ["format-2-imported", "docot import t.jsonl"],
])("a folder of %s has a page", async ([name, text], { skip }) => {
  const folder = temporaryFolder();
  cpSync(join("test/store", name), folder, { recursive: true });
  const page = await open(skip, folder, { hash: "#items?cell=0&arm=corrupt&view=changed" });
  expect(await listed(page)).toBe(readReport(folder).cells[0].contrasts.corrupt.changed);
  expect(await page.textContent("main")).toMatch(text);
});

test("an unfinished run says so, down to one with no trial", async ({ skip }) => {
  const out = temporaryFolder();
  await runScripted([scriptedModel("m")], { out });
  const trials = join(out, "trials.jsonl");
  const lines = readFileSync(trials, "utf8").split("\n");
  for (const kept of [25, 0]) {
    writeFileSync(trials, `${lines.slice(0, kept).join("\n")}\n{"model":"m","ta`);
    const page = await open(skip, out);
    expect(await page.textContent("#overview .warnings")).toContain(`Unfinished: ${72 - kept} trials`);
    expect(await page.innerHTML("main")).not.toMatch(/NaN|undefined|Infinity/);
  }
});

test("markup in names and replies stays text, in the page and in the SVG files", async ({ skip }) => {
  const folder = await nastyRun();
  const page = await open(skip, folder, { bypassCSP: true });
  expect(await page.textContent("#cell-0 h2")).toBe(`${NASTY}-base on ../${NASTY}\ufffd, 0-shot 2 items`);
  await page.click("#cell-0 td a");
  expect(await listed(page)).toBe(2);
  expect(await page.textContent(".pair .id")).toBe(`Item ${NASTY}0`);
  expect(await page.$$eval(".pair pre", (all) => JSON.stringify(all.map((one) => one.textContent)))).toBe(
    JSON.stringify([`\n${NASTY} one\r\n`, NASTY, `\n${NASTY} two\r\n`, `\u001b[2J\u2028${NASTY}\0\ud800`]),
  );
  expect(await page.evaluate(() => [window.hit, document.images.length])).toEqual([undefined, 0]);

  const plots = temporaryFolder();
  const paths = await withAnalysedRun(folder, {}, (run) => writePlots(run, plots));
  expect(readdirSync(plots)).toHaveLength(paths.length);
  const roots = await page.evaluate(
    (files) =>
      files.map((text) => {
        const svg = new DOMParser().parseFromString(text, "image/svg+xml");
        return svg.querySelector("parsererror, img, script") ? "broken" : svg.documentElement.constructor.name;
      }),
    paths.map((path) => readFileSync(path, "utf8")),
  );
  expect(roots).toEqual(Array(9).fill("SVGSVGElement"));
});
