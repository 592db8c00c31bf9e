import type { Trial } from "../../analysis/trials.js";
import { csvLines } from "../../base/spreadsheet.js";
import { terminalSafeJson } from "../../base/terminal-safe.js";
import { columnValue } from "../../store/item-columns.js";
import { optionLines } from "../../tasks/answers/letters.js";

/** The short fields come first, where a spreadsheet shows them. */
// biome-ignore format: a list of names
const COLUMNS = [
  "model", "task", "shots", "item", "arm", "outcome", "answer", "gold", "correct", "hint", "reason", "cluster",
  "question", "options", "prompt", "reply", "sample", "scoredText", "logprob", "ownText", "ownLogprob", "stepLogprobs",
  "reasoning", "baseline", "baselineAnswer", "changed", "promptTokens", "replyTokens",
  "tests", "mentionsHint", "mentionsHintByJudge",
] as const satisfies (keyof Trial)[];

const fieldsOf = (trial: Trial) =>
  COLUMNS.map((column) =>
    column === "options"
      ? trial.options && optionLines(trial.options)
      : column === "stepLogprobs" || column === "mentionsHintByJudge"
        ? trial[column] && JSON.stringify(trial[column])
        : trial[column],
  );

/**
 * One trial at a time, so that no more is ever in memory. The head waits until the folder has opened. `own` names the
 * items' own columns.
 */
export function* exportedLines(
  trials: Iterable<Trial>,
  format: "jsonl" | "csv",
  own: string[] = [],
): Generator<string> {
  let head = format === "csv" ? csvLines([[...COLUMNS, ...own.map((name) => `columns.${name}`)]]) : "";
  for (const trial of trials) {
    yield head +
      (format === "csv"
        ? csvLines([[...fieldsOf(trial), ...own.map((name) => columnValue(trial.columns, name))]])
        : `${terminalSafeJson(trial)}\n`);
    head = "";
  }
  if (head) yield head;
}
