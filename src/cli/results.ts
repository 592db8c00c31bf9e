import { setFlagsFromString } from "node:v8";
import type { RunEvent } from "../base/events.js";
import { terminalSafe } from "../base/terminal-safe.js";
import type { Results } from "../report/page/analysed-run.js";

export const notify = (message: string) => console.error(terminalSafe(message));
export const showNotice = (event: RunEvent) => event.type === "notice" && notify(event.message);

/** Leaves the folder's page, and says where both are. */
export async function leaveReport(folder: string): Promise<Results> {
  // Reading a large log makes garbage fast, and V8 would let the heap grow to four times what is in use.
  setFlagsFromString("--heap-growing-percent=30");
  const { saveRunPage } = await import("../report/save-run-page.js");
  const { path, ...results } = await saveRunPage(folder, { onEvent: showNotice });
  notify(`Run folder: ${folder}`);
  if (path) notify(`Report: ${path}`);
  return results;
}

/** Prints a folder's summary, and gives how many of its trials have failed or are still to run. */
export async function printResults(folder: string): Promise<{ failed: number; pending: number }> {
  // The page comes first, since a reader of stdout that leaves early ends the process.
  const { report, comparison } = await leaveReport(folder);
  notify("");
  process.stdout.write((await import("../report/formats.js")).summaryText(report, comparison));
  notify(`\nFor all the tables: docot report ${folder}${comparison ? `, and docot compare ${folder}` : ""}`);
  const arms = report.cells.flatMap((cell) => Object.values(cell.arms));
  const count = (kind: "failed" | "pending") => arms.reduce((sum, arm) => sum + (arm?.[kind] ?? 0), 0);
  return { failed: count("failed"), pending: count("pending") };
}
