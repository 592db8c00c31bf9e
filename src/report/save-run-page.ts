import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { acquireLock } from "../base/lock.js";
import { PAGE_FILE } from "../store/manifest-file.js";
import { type Results, resultsOf, withAnalysedRun } from "./page/analysed-run.js";

const isHalfPage = (name: string) => name.startsWith(`${PAGE_FILE}.`) && name.endsWith(".part");

/** Writes report.html, and gives its path with the results that it shows. A failure is only a notice, since the trials are safe. */
export async function saveRunPage(folder: string, { onEvent }: RunOptions = {}): Promise<Results & { path?: string }> {
  let unlock: (() => void) | undefined;
  try {
    const { writePage } = await import("./page/page.js");
    // Otherwise this page could outlast a run that begins meanwhile.
    unlock = acquireLock(folder);
    for (const name of readdirSync(folder).filter(isHalfPage)) rmSync(join(folder, name), { force: true });
    return await writePage(folder);
  } catch (error) {
    onEvent?.({ type: "notice", message: `The trials are kept, but the page was not written. ${messageOf(error)}` });
    return await withAnalysedRun(folder, {}, resultsOf);
  } finally {
    unlock?.();
  }
}
