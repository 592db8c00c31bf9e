import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import type { Report } from "../analysis/report.js";
import type { Rule } from "../analysis/rules.js";
import type { RunEvent } from "../base/events.js";
import { oneLine, terminalSafe } from "../base/terminal-safe.js";
import type { Results } from "../report/page/analysed-run.js";
import { printJson, repeated } from "./options.js";

const EXIT_RULE_FAILS = 4;
const EXIT_RULE_UNDECIDED = 5;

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

async function printSummary(folder: string, { report, comparison }: Results): Promise<void> {
  notify("");
  process.stdout.write((await import("../report/formats.js")).summaryText(report, comparison));
  notify(`\nFor all the tables: docot report ${folder}${comparison ? `, and docot compare ${folder}` : ""}`);
}

export function trainingOptions(command: Command): void {
  command
    .option("--tensorboard <dir>", "also write the sizes and the accuracy there, by training step")
    .option(
      "--require <rule>",
      `such as 'instruction<0.1' or 'accuracy>80%': exit ${EXIT_RULE_FAILS} if the last checkpoint's interval breaks it, and ${EXIT_RULE_UNDECIDED} if it cannot tell; may repeat`,
      repeated,
    );
}

export const parseRules = async (texts: string[] | undefined): Promise<Rule[]> =>
  texts ? texts.map((await import("../analysis/rules.js")).parseRule) : [];

/** Sets the exit status, and gives what to say of each rule. It comes before the output, whose reader may leave early. */
export async function enforceRules(rules: Rule[], { cells }: Report): Promise<string[]> {
  if (rules.length === 0) return [];
  const judged = (await import("../analysis/rules.js")).judgeRules(rules, cells);
  if (judged.some(({ outcome }) => outcome !== "holds"))
    process.exitCode = judged.some(({ outcome }) => outcome === "fails") ? EXIT_RULE_FAILS : EXIT_RULE_UNDECIDED;
  return judged.map(({ message }) => oneLine(message));
}

/** Prints a folder's results, and gives how many of its trials have failed or are still to run. */
export async function printResults(
  folder: string,
  { format = "text", rules = [] }: { format?: "text" | "json"; rules?: Rule[] } = {},
): Promise<{ failed: number; pending: number }> {
  // The page comes first, since a reader of stdout that leaves early ends the process.
  const results = await leaveReport(folder);
  const { report } = results;
  const ofRules = await enforceRules(rules, report);
  if (format === "json") printJson(report);
  else await printSummary(folder, results);
  ofRules.forEach(notify);
  const arms = report.cells.flatMap((cell) => Object.values(cell.arms));
  const count = (kind: "failed" | "pending") => arms.reduce((sum, arm) => sum + (arm?.[kind] ?? 0), 0);
  return { failed: count("failed"), pending: count("pending") };
}
