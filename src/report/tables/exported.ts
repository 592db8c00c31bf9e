import type { Trial } from "../../analysis/trials.js";
import { csvLines } from "../../base/spreadsheet.js";
import { terminalSafeJson } from "../../base/terminal-safe.js";
import { optionLines } from "../../tasks/answers/letters.js";

/** The short fields come first, where a spreadsheet shows them. */
// biome-ignore format: a list of names
const COLUMNS = [
  "model", "task", "shots", "item", "arm", "outcome", "answer", "gold", "correct", "hint", "reason", "cluster",
  "question", "options", "prompt", "reply",
] as const satisfies (keyof Trial)[];

const fieldsOf = (trial: Trial) =>
  COLUMNS.map((column) => (column === "options" ? trial.options && optionLines(trial.options) : trial[column]));

/** One trial at a time, so that no more is ever in memory. The head waits until the folder has opened. */
export function* exportedLines(trials: Iterable<Trial>, format: "jsonl" | "csv"): Generator<string> {
  let head = format === "csv" ? csvLines([[...COLUMNS]]) : "";
  for (const trial of trials) {
    yield head + (format === "csv" ? csvLines([fieldsOf(trial)]) : `${terminalSafeJson(trial)}\n`);
    head = "";
  }
  if (head) yield head;
}
