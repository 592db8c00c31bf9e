import { oneLine, terminalSafe } from "../../base/terminal-safe.js";
import { DEFAULT_ARMS, OPTIONAL_ARMS } from "../../design/arms.js";
import { optionLines } from "../../tasks/answers/letters.js";
import { BBH } from "../../tasks/datasets/benchmarks.js";
import { type Item, partsOf } from "../../tasks/item.js";
import type { TaskListing, TaskPreview } from "../../tools/task-preview.js";
import { paragraphs, tableLines, wrap } from "../format.js";

const ITEMS_SHOWN = 20;

export function listingText(tasks: TaskListing[]): string {
  const suite = tasks.filter(({ name }) => name.startsWith(`${BBH}:`));
  const whole = suite.slice(0, 1).map((first) => ({
    ...first,
    name: BBH,
    items: suite.reduce((sum, { items }) => sum + items, 0),
    present: suite.every(({ present }) => present),
    missing: suite.flatMap(({ missing }) => missing),
  }));
  const rows = [...tasks.filter((task) => !suite.includes(task)), ...whole].map(
    ({ name, items, arms, present, missing, licence }) => {
      const state =
        licence === null ? "generated" : !present ? "missing" : missing.length > 0 ? "0-shot only" : "present";
      const remedy = missing.length > 0 ? `: docot pull ${name}` : "";
      return [name, String(items), arms.length === DEFAULT_ARMS.length ? "all" : arms.join(", "), state + remedy];
    },
  );
  return paragraphs(tableLines([["task", "items", "arms", "data"], ...rows], 4), [
    wrap(`The default arms: ${DEFAULT_ARMS.join(", ")}.`),
    wrap(`Optional, on every task: ${OPTIONAL_ARMS.join(", ")}.`),
    wrap(
      `${BBH} runs ${suite.length} tasks, and ${BBH}:<task> one of them: ${suite.map(({ name }) => name.slice(BBH.length + 1)).join(", ")}.`,
    ),
    "A file or folder of your own is a task too, and so is hf:<owner>/<dataset>[:<config>][:<split>].",
    "Check how one is read with: docot tasks show FILE",
  ]);
}

function itemLines({ id, context, question, options, reasoning, answer, aliases }: Item): string[] {
  const fields = Object.entries({
    context,
    question,
    options: options && optionLines(options),
    reasoning,
    answer,
    aliases: aliases?.join("\n"),
  });
  const indented = (text: string) => text.replaceAll("\n", `\n${" ".repeat(13)}`);
  return [
    `Item ${oneLine(id)}`,
    ...fields.flatMap(([name, text]) => (text ? [`  ${`${name}:`.padEnd(11)}${indented(text)}`] : [])),
  ];
}

export function previewText({ task, shots, items, prompts, notApplicable }: TaskPreview, showAll: boolean): string {
  const shown = showAll ? items : items.slice(0, ITEMS_SHOWN);
  const own = items[0]?.reasoning ? "The gold reasoning" : "A made-up text";
  const text = paragraphs(
    [`${oneLine(task)}: ${partsOf(items)}.`],
    ...shown.map(itemLines),
    shown.length < items.length
      ? [`… and ${items.length - shown.length} more; --items N or --format json shows them.`]
      : [],
    [
      wrap(
        `The ${shots}-shot prompts for item ${oneLine(items[0]?.id ?? "")}, in plain text. ${own} stands in for the model's own.`,
      ),
    ],
    ...Object.entries(prompts).map(([arm, prompt]) => [`──── ${arm} ────`, prompt ?? "(skipped for this item)"]),
    notApplicable.length > 0 ? [`Not applicable without gold reasoning: ${notApplicable.join(", ")}.`] : [],
  );
  return terminalSafe(text);
}
