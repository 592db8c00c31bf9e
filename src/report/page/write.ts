import { randomUUID } from "node:crypto";
import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { ReportOptions } from "../../analysis/options.js";
import { DocotError, messageOf } from "../../errors.js";
import { pageParts } from "./page.js";

export const PAGE_FILE = "report.html";

/** Writes a run folder's page by renaming, so that a reader or a crash never meets half of it. Gives its path. */
export async function writePage(folder: string, options: ReportOptions = {}): Promise<string> {
  const path = join(folder, PAGE_FILE);
  const temporary = `${path}.${randomUUID()}.part`;
  const parts = pageParts(folder, options);
  try {
    await writeFile(temporary, parts);
    await rename(temporary, path);
    return path;
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new DocotError(
      `Cannot write ${path}: ${messageOf(error)}.`,
      "The trials are safe: `docot report --format html` prints the page.",
    );
  } finally {
    await rm(temporary, { force: true });
  }
}
