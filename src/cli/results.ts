import { setFlagsFromString } from "node:v8";
import type { Comparison } from "../analysis/compare/compare.js";
import type { Report } from "../analysis/report.js";
import { DocotError } from "../base/errors.js";
import type { RunEvent } from "../base/events.js";
import { terminalSafe } from "../base/terminal-safe.js";

export const notify = (message: string) => console.error(terminalSafe(message));
export const showNotice = (event: RunEvent) => event.type === "notice" && notify(event.message);

/** Leaves the folder's page, and says where both are. Gives the report. */
export async function leaveReport(folder: string): Promise<Report> {
  // Reading a large log makes garbage fast, and V8 would let the heap grow to four times what is in use.
  setFlagsFromString("--heap-growing-percent=30");
  const { saveRunPage } = await import("../report/save-run-page.js");
  const { path, report } = await saveRunPage(folder, { onEvent: showNotice });
  notify(`Run folder: ${folder}`);
  if (path) notify(`Report: ${path}`);
  return report;
}

/** Nothing if no task was run with two models or numbers of shots. */
async function comparisonOf(folder: string, { cells }: Report): Promise<Comparison | undefined> {
  const tasks = cells.flatMap(({ task, items }) => (items > 0 ? task : []));
  if (new Set(tasks).size === tasks.length) return undefined;
  try {
    return (await import("../analysis/compare/compare.js")).compareRuns(folder);
  } catch (error) {
    if (!(error instanceof DocotError)) throw error;
    notify(`The models are not compared. ${error.message}`);
    return undefined;
  }
}

/** Prints a folder's summary, and gives how many of its trials have failed or are still to run. */
export async function printResults(folder: string): Promise<{ failed: number; pending: number }> {
  // The page comes first, since a reader of stdout that leaves early ends the process.
  const report = await leaveReport(folder);
  const comparison = await comparisonOf(folder, report);
  notify("");
  process.stdout.write((await import("../report/formats.js")).summaryText(report, comparison));
  notify(`\nFor all the tables: docot report ${folder}${comparison ? `, and docot compare ${folder}` : ""}`);
  const arms = report.cells.flatMap((cell) => Object.values(cell.arms));
  const count = (kind: "failed" | "pending") => arms.reduce((sum, arm) => sum + (arm?.[kind] ?? 0), 0);
  return { failed: count("failed"), pending: count("pending") };
}
