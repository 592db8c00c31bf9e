import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { metricsOf, writeMetrics } from "../analysis/metrics.js";
import { messageOf } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { acquireLock } from "../base/lock.js";
import { METRICS_FILE, PAGE_FILE, readManifest } from "../store/manifest-file.js";
import { type Results, resultsOf, withAnalysedRun } from "./page/analysed-run.js";

const isHalfPage = (name: string) => name.startsWith(`${PAGE_FILE}.`) && name.endsWith(".part");

/** Writes report.html and metrics.jsonl, and gives the page's path with the results. A failure is only a notice, since the trials are safe. */
export async function saveRunPage(folder: string, { onEvent }: RunOptions = {}): Promise<Results & { path?: string }> {
  let unlock: (() => void) | undefined;
  const attempt = <T>(what: string, write: () => Promise<T>) =>
    write().catch((error): undefined => {
      onEvent?.({ type: "notice", message: `The trials are kept, but ${what} was not written. ${messageOf(error)}` });
    });
  try {
    const page = await attempt("the page", async () => {
      const { writePage } = await import("./page/page.js");
      // Otherwise this page could outlast a run that begins meanwhile.
      unlock = acquireLock(folder);
      for (const name of readdirSync(folder).filter(isHalfPage)) rmSync(join(folder, name), { force: true });
      return writePage(folder);
    });
    const results = page ?? (await withAnalysedRun(folder, {}, resultsOf));
    const { report } = results;
    if (unlock)
      await attempt(METRICS_FILE, async () =>
        writeMetrics(folder, metricsOf(readManifest(folder), report.cells, report)),
      );
    return results;
  } finally {
    unlock?.();
  }
}
