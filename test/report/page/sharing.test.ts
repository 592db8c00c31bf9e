import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { listed, useBrowser } from "../../support/browser.js";
import { importRows, rowsOf } from "../../support/imported.js";

const open = useBrowser();
const FRAME = "Given these premises, is this statement true, false or unknown?";
const question = (index) => `All owls fly.\n${FRAME} Owl ${index} flies.\nAnswer in one word.`;
const ARMS = { control: () => ({ answer: 1, reply: "It is 1." }), corrupt: () => ({ answer: 2, reply: "Surely 2." }) };
const oneCell = () => importRows(rowsOf(60, ARMS, (index) => ({ question: question(index) })));

test("no empty list is offered, and a filter that finds nothing says why", async ({ skip }) => {
  const page = await open(skip, await oneCell(), { hash: "#items?cell=0&arm=corrupt&view=gained" });
  expect([await listed(page), await page.textContent("#why")]).toEqual([
    0,
    expect.stringContaining('"Became correct"'),
  ]);
  const offered = await page.locator("#view option").allTextContents();
  expect(offered.filter((text) => text.endsWith("(0)"))).toEqual(["Became correct (0)"]);
  await page.fill("#search", "penguin");
  expect([await listed(page), await page.textContent("#why")]).toEqual([0, expect.stringContaining('holds "penguin"')]);
});

test("a plot is saved as an SVG that stands alone, and a table as CSV and LaTeX", async ({ skip }) => {
  const page = await open(skip, await oneCell());
  async function saved(format) {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.click(`[data-figure=changes] button:text("${format}")`),
    ]);
    return readFileSync(await download.path(), "utf8");
  }
  const svg = await page.evaluate(
    (text) => {
      const parsed = new DOMParser().parseFromString(text, "image/svg+xml");
      return {
        broken: parsed.querySelectorAll("parsererror, a").length,
        dots: parsed.querySelectorAll("circle").length,
        text: parsed.documentElement.textContent,
      };
    },
    await saved("SVG"),
  );
  expect(svg).toEqual({
    broken: 0,
    dots: 1,
    text: expect.stringMatching(/Do the answers change\?.*m on t, 0-shot.*Noise was not measured/s),
  });
  expect(parse(await saved("CSV"), { columns: true })).toMatchObject([
    {
      model: "m",
      changed: "60",
      "changed (out of)": "60",
      dependence: "1",
      notes: expect.stringContaining("Noise was not measured"),
    },
  ]);
  expect(await saved("LaTeX")).toMatch(/\\begin\{tabular\}.*corrupt.* & \{?60 of 60.*99\\%.*m on t/s);
});

test("the overview is first and in training order, a row leads to its evidence, and printing unfolds all", async ({
  skip,
}) => {
  const stages = ["dpo", "base", "sft"];
  const rows = stages.flatMap((stage) =>
    ["t", "u"].flatMap((task) => rowsOf(20, ARMS, () => ({ model: `m-${stage}`, task }))),
  );
  const page = await open(skip, await importRows(rows), { viewport: { width: 375, height: 700 } });
  expect(await page.locator(".sizes tbody th").allTextContents()).toEqual(
    ["t", "u"].flatMap((task) => ["base", "sft", "dpo"].map((stage) => `m-${stage} ${task}, 0-shot`)),
  );
  expect(await page.textContent("#overview .warnings")).toContain("No prompt was asked twice");
  const row = page.locator(".sizes tbody").last();
  expect(await row.innerText()).toMatch(
    /100% \(\d+% to 100%\)\s+Corrupting .* changed 20 of 20 answers\s+not measured/,
  );
  const rights = await page.$$eval(".sizes td", (all) => all.map((one) => one.getBoundingClientRect().right));
  expect(Math.max(...rights)).toBeLessThan(375);
  await row.locator("th a").focus();
  await page.keyboard.press("Enter");
  expect(await page.locator("section:has(.evidence[open]) h2").allTextContents()).toEqual([
    "m-dpo on u, 0-shot 20 items",
  ]);
  expect((await page.locator("nav").boundingBox()).y).toBe(0);

  await page.evaluate(() =>
    addEventListener("beforeprint", () => {
      document.title = String(document.querySelectorAll(".evidence[open]").length);
    }),
  );
  await page.pdf();
  expect([await page.title(), await page.locator(".evidence[open]").count()]).toEqual(["6", 1]);
  expect(await page.innerHTML("main")).not.toMatch(/docot-test-/);
});
