import { randomUUID } from "node:crypto";
import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { ReportOptions } from "../../analysis/options.js";
import type { Report } from "../../analysis/report.js";
import { DocotError, messageOf } from "../../base/errors.js";
import { PAGE_FILE } from "../../store/manifest-file.js";
import { withAnalysedRun } from "./analysed-run.js";
import { pageParts } from "./page.js";

/** Writes a run folder's page by renaming, so that a reader or a crash never meets half of it. */
export function writePage(folder: string, options: ReportOptions = {}): Promise<{ path: string; report: Report }> {
  const path = join(folder, PAGE_FILE);
  const temporary = `${path}.${randomUUID()}.part`;
  return withAnalysedRun(folder, options, async (run) => {
    try {
      await writeFile(temporary, pageParts(run));
      await rename(temporary, path);
      return { path, report: run.report };
    } catch (error) {
      if (!(error instanceof Error && "syscall" in error)) throw error;
      throw new DocotError(
        `Cannot write ${path}: ${messageOf(error)}.`,
        "The trials are safe, and `docot report --format html` prints the page.",
      );
    } finally {
      await rm(temporary, { force: true });
    }
  });
}
