import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { writePage } from "../../src/report/page/page.js";

const onPath = (name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
const executablePath =
  process.env.DOCOT_TEST_CHROMIUM || ["chromium", "chromium-browser"].flatMap(onPath).find((path) => existsSync(path));

/** Gives a function that writes a folder's page and opens it. A test fails if its page errs or asks for anything. */
export function useBrowser() {
  let launched: ReturnType<typeof chromium.launch> | undefined;
  afterAll(async () => (await launched)?.close());

  return async (skip, folder, { options = {}, hash = "", ...settings } = {}) => {
    if (!executablePath) skip("Put chromium on the PATH, or set DOCOT_TEST_CHROMIUM to it.");
    const url = pathToFileURL((await writePage(folder, options)).path).href;
    launched ??= chromium.launch({ executablePath });
    const page = await (await launched).newPage({ offline: true, ...settings });
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => problems.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || problems.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(url + hash);
    return page;
  };
}

/** How many pairs the open list says that it has. */
export async function listed(page) {
  await page.waitForSelector("#pairs[aria-busy=false]", { state: "attached" });
  return Number.parseInt((await page.textContent("#found")).replace(",", ""), 10);
}
