import { expect, test } from "vitest";
import { decidingText } from "../../../src/report/terminal/deciding-text.js";
import { useBrowser } from "../../support/browser.js";
import { wandered } from "../../support/wanderer.js";

const open = useBrowser();
const musings = ["Is <img src=x onerror=alert(1)> right.", `This is ${"very ".repeat(30)}long.`, "Fine."];

test("150 steps fit the terminal and a phone, and a click shows what was written in a step's place", async ({
  skip,
}) => {
  const { out, search } = await wandered({ length: 150, turn: 20, musings, thinks: true });
  const lines = decidingText((await search()).chains).split("\n");
  expect([lines.length < 180, Math.max(...lines.map(({ length }) => length)) <= 100]).toEqual([true, true]);

  const page = await open(skip, out, { viewport: { width: 390, height: 800 } });
  expect(await page.locator(".step").count()).toBe(150);
  expect(await page.locator(".step.decides .number").allTextContents()).toEqual(["20"]);
  expect(await page.locator("#steps img").count()).toBe(0);
  await page.click(".found a");
  const written = await page.locator(".step[open] tbody td:nth-child(2)").allInnerTexts();
  expect(written.map((text) => text.slice(0, 9)).sort()).toEqual([1, 2, 3, 4, 5].map((answer) => `I pick ${answer}.`));
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
});
