import { expect, test } from "vitest";
import { listed, useBrowser } from "../../support/browser.js";
import { importRows, rowsOf } from "../../support/imported.js";

const open = useBrowser();
const PHONE = { width: 375, height: 700 };
const FRAME = "Given these premises, is this statement true, false or unknown?";
const steps = (last) =>
  Array.from({ length: 60 }, (_, step) => `Step ${step} gives ${step % 5 ? 0 : last}.`).join("\n");
const ARMS = {
  control: () => ({ answer: 1, prompt: steps(1), reply: "It is 1." }),
  corrupt: () => ({ answer: 2, prompt: steps(2), reply: "Surely 2." }),
};
const about = (model) => (item) => ({
  model,
  question: `All owls fly.\n${FRAME} Owl ${item} flies.\nAnswer in a word.`,
});
/** Enough models for their evidence to be folded. */
const fourModels = () => importRows([..."abcd"].flatMap((model) => rowsOf(model === "c" ? 60 : 2, ARMS, about(model))));

const openItems = (page) => page.locator(".pair[open] .id").allTextContents();
const unfolded = (page) => page.$$eval("section:has(.evidence[open])", (all) => all.map(({ id }) => id));
const topOf = async (part) => Math.round((await part.boundingBox()).y);
async function afresh(page, address) {
  await page.goto("about:blank");
  await page.goto(address);
}

test("closing the list returns to its count, and a reload or a link shows what was seen", async ({ skip }) => {
  const page = await open(skip, await fourModels(), { hash: "#cell-0" });
  expect(await unfolded(page)).toEqual(["cell-0"]);
  await page.click("#cell-2 .evidence > summary");
  const count = page.locator("#cell-2 [data-figure=effects] td a", { hasText: "60 of 60" });
  await count.focus();
  const top = await topOf(count);
  const isBack = async () => {
    await page.waitForURL(/#c-on-t-0-shot/);
    expect([await topOf(count), await count.evaluate((link) => link === document.activeElement)]).toEqual([top, true]);
    expect([await unfolded(page), await page.isVisible("dialog")]).toEqual([["cell-0", "cell-2"], false]);
  };
  await page.keyboard.press("Enter");
  expect(await listed(page)).toBe(60);
  await page.keyboard.press("Escape");
  await isBack();

  // The list is reloaded, so Back has only the address and the history to go by.
  await page.goForward();
  await page.reload();
  expect(await listed(page)).toBe(60);
  await page.goBack();
  await isBack();
  await afresh(page, page.url());
  expect(await unfolded(page)).toEqual(["cell-0", "cell-2"]);
  expect(await page.evaluate(() => document.elementFromPoint(600, 100).closest("section").id)).toBe("cell-2");

  // A link opens the sender's rows and arm on a phone, and Back leads to that model's evidence.
  await page.setViewportSize(PHONE);
  await page.goto(page.url().replace(/#.*/, "#items?cell=2&arm=corrupt"));
  await page.fill("#search", "surely");
  await listed(page);
  expect(await page.locator(".question").nth(7).textContent()).toBe("… 7 flies.");
  await page.click(".pair >> text=Item 3");
  await page.click("#more");
  await page.click(".pair >> text=Item 55");

  const pair = page.locator(".pair[open]").last();
  await pair.locator("ins").last().scrollIntoViewIfNeeded();
  const [changed, button] = [await topOf(pair.locator("ins").last()), pair.locator(".switch >> text=control")];
  expect(await topOf(button)).toBe(56);
  await button.click();
  expect(await topOf(pair.locator("del:visible").last())).toBe(changed);

  await afresh(page, page.url());
  expect([await listed(page), await page.inputValue("#search")]).toEqual([60, "surely"]);
  expect(await openItems(page)).toEqual(["Item 0", "Item 3", "Item 55"]);
  expect([await pair.locator(".reply:visible").textContent(), await topOf(pair)]).toEqual(["It is 1.", 64]);
  await page.goBack();
  expect([await page.isVisible("dialog"), await unfolded(page)]).toEqual([false, ["cell-2"]]);
  expect(await topOf(page.locator("#cell-2 h2"))).toBeLessThan(150);
});

test("an address that names nothing says so", async ({ skip }) => {
  const page = await open(skip, await importRows(rowsOf(2, ARMS)), { hash: "#cell-9" });
  expect(await page.textContent("#nowhere:visible")).toBe('The address names "cell-9", which is not in this report.');
  for (const [query, count, said] of [
    ["cell=owl", 0, 'the experiment "owl"'],
    ["arm=owl", 0, 'the arm "owl"'],
    ["view=owl", 0, 'the view "owl"'],
    ["open=owl", 2, "an item"],
  ]) {
    await page.goto(page.url().replace(/#.*/, `#items?${query}`));
    expect([await listed(page), await page.textContent("#why")]).toEqual([
      count,
      expect.stringContaining(`names ${said}`),
    ]);
  }
  expect(await page.isVisible("#nowhere")).toBe(false);
});
