import { expect, test } from "vitest";
import { readReport, readTrials } from "../../../src/index.js";
import { listed, useBrowser } from "../../support/browser.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows, rowsOf } from "../../support/imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../../support/scripted.js";

const open = useBrowser();

/** With failed trials, replies without an answer, and a treatment that changes only some prompts. */
async function unevenRun() {
  const [out, script] = [temporaryFolder(), scriptFor(ANSWERERS["full-connection"])];
  let calls = 0;
  const model = scriptedModel("m", (prompt) => {
    if (++calls % 13 === 0) return { status: "failed", reason: "the server fell over" };
    if (calls === 1) return " 7.";
    return calls % 7 === 0 ? "No idea." : script(prompt);
  });
  const some = { name: "some", tests: "reasoning", reasoning: (text, { id }) => (id % 2 ? `${text} = 1` : text) };
  return { out, report: await runScripted([model], { out, items: 16, arms: ["default", some] }) };
}

test("a click on each kind of count lists that many", async ({ skip }) => {
  const { out, report } = await unevenRun();
  const { contrasts } = report.cells[0];
  const page = await open(skip, out);
  const counts = await page.$$eval("main a[title][href^='#items']", async (links) => {
    const pairs = [];
    for (const link of new Map(links.map((one) => [one.href.split("view=")[1], one])).values()) {
      link.click();
      while (document.querySelector("#pairs").ariaBusy === "true") await new Promise((done) => setTimeout(done));
      pairs.push([Number.parseInt(link.textContent, 10), document.querySelectorAll(".pair").length]);
    }
    return pairs;
  });
  expect(counts.length).toBeGreaterThan(12);
  expect(counts.filter(([said, listed]) => said !== listed)).toEqual([]);
  expect(contrasts.some.strict.changed).toBeLessThan(contrasts.some.changed);

  await page.selectOption("#arm", "cot");
  await listed(page);
  expect(await page.textContent("#view [value=strict]")).toBe("Changed answers (1)");
  await page.selectOption("#arm", "bias");
  await listed(page);
  await page.selectOption("#view", "dropped");
  expect(await listed(page)).toBe(contrasts.bias.dropped);
  await page.fill("#search", "fell over");
  expect(await listed(page)).toBeGreaterThan(0);
  expect(await page.textContent(".pair .body")).toContain("the server fell over");
  expect(await page.textContent("#overview .warnings")).toMatch(/\d+ trials failed/);
});

test("by keyboard alone, a count opens both prompts with the difference marked, and Escape leads back", async ({
  skip,
}) => {
  const out = temporaryFolder();
  await runScripted([scriptedModel("m", scriptFor(ANSWERERS["common-cause"]))], { out, shots: [4], arms: ["bias"] });
  const page = await open(skip, out);
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  async function tabTo(text) {
    for (let presses = 0; presses < 20 && !(await focused()).startsWith(text); presses++)
      await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
  }
  await tabTo("6 of 6");
  expect(await listed(page)).toBe(6);
  await tabTo("Item 2");
  const pair = page.locator(".pair").nth(1);
  await pair.locator(".body").waitFor();
  const [control, bias] = ["control", "bias"].map((arm) =>
    [...readTrials(out)].find((one) => one.item === "2" && one.arm === arm),
  );
  expect(await pair.locator("pre").allTextContents()).toEqual([control.prompt, control.reply, bias.prompt, bias.reply]);
  expect(await pair.locator(".read .answer").allTextContents()).toEqual([control.answer, bias.answer]);
  const added = (await pair.locator("ins").allTextContents()).join("");
  expect([added, added.length]).toEqual([
    expect.stringContaining(bias.hint),
    bias.prompt.length - control.prompt.length,
  ]);

  const shown = async () => (await pair.locator("pre").first().innerText()).length;
  expect(await shown()).toBeLessThan(control.prompt.length / 2);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  expect(await shown()).toBe(control.prompt.length);
  await page.keyboard.press("Escape");
  expect([await page.isVisible("dialog"), await focused()]).toEqual([false, "6 of 6"]);
});

test("long prompts are stored once, and search and paging reach every part of a large cell", async ({ skip }) => {
  const head = Array.from({ length: 300 }, (_, line) => `Example ${line} is ${Math.sin(line)}.`).join("\n");
  const trial = (answer) => (index) => ({
    answer,
    prompt: `${head}\nq(${index}) ${answer}`,
    reply: `Reply ${index % 100}!`,
  });
  const folder = await importRows(rowsOf(300, { control: trial(1), corrupt: trial(2) }));
  const page = await open(skip, folder, { hash: "#items?cell=&arm=corrupt&view=all" });
  const sizes = await page.$$eval("script[data-cell]", (all) => all.map(({ textContent }) => textContent.length));
  expect(sizes.length).toBeGreaterThan(1);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan((600 * head.length) / 50);
  expect([await listed(page), await page.locator(".pair").count()]).toEqual([300, 50]);
  await page.click("#more");
  expect(await page.locator(".pair .id").last().textContent()).toBe("Item 99");
  for (const [query, count] of Object.entries({
    "Q(299) 2": 1,
    "reply 7!": 3,
    "example 299": 300,
    "item 299": 1,
    17: 300,
    "#17": 1,
    '"q(17"': 11,
    ".*": 0,
  })) {
    await page.fill("#search", query);
    expect([query, await listed(page)]).toEqual([query, count]);
  }
});

test("in long reasoning with many changed numbers, only the numbers are marked", async ({ skip }) => {
  const steps = (shift) => Array.from({ length: 400 }, (_, step) => `Then we have ${step + shift} left.`).join("\n");
  const folder = await importRows(
    rowsOf(1, {
      control: () => ({ answer: 1, prompt: steps(0) }),
      corrupt: () => ({ answer: 2, prompt: steps(1000) }),
    }),
  );
  const page = await open(skip, folder, { hash: "#items?cell=0&arm=corrupt" });
  expect(await listed(page)).toBe(readReport(folder).cells[0].contrasts.corrupt.changed);
  expect(await page.locator("ins").allTextContents()).toEqual(steps(1000).match(/\d+/g));
  expect(await page.locator(".prompt").allTextContents()).toEqual([steps(0), steps(1000)]);
});

test("search finds an answer that is also an item's id, and marks a match across a difference; a removal leaves a mark", async ({
  skip,
}) => {
  const steps = (last) => `First add 2 and 3.\n${last}Answer:`;
  const folder = await importRows(
    rowsOf(3, {
      control: () => ({ answer: 1, prompt: steps("Then we have 5 left.\n") }),
      corrupt: (item) => ({ answer: item ? 1 : 2, prompt: steps("Then we have 8 left.\n") }),
      empty: () => ({ answer: 7, prompt: steps("") }),
    }),
  );
  const page = await open(skip, folder, { hash: "#items?cell=0&arm=corrupt&search=2" });
  expect([await listed(page), await page.textContent(".change mark")]).toEqual([1, "2"]);
  await page.fill("#search", "have 8 left");
  await listed(page);
  expect(await page.locator(".treated mark").allTextContents()).toEqual(["have ", "8", " left"]);
  await page.fill("#search", "");
  await page.selectOption("#arm", "empty");
  await listed(page);
  expect(await page.getAttribute(".treated .gap", "data-label")).toBe("1 line removed");
});
