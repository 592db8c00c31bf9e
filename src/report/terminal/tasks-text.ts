import { oneLine, terminalSafe } from "../../base/terminal-safe.js";
import { DEFAULT_ARMS, OPTIONAL_ARMS } from "../../design/arms.js";
import type { TaskListing } from "../../run/task-listing.js";
import type { TaskPreview } from "../../run/task-preview.js";
import { optionLines } from "../../tasks/answers/letters.js";
import { type Item, partsOf } from "../../tasks/item.js";
import { paragraphs, tableLines, wrap } from "../format.js";

const ITEMS_SHOWN = 20;

export function listingText(tasks: TaskListing[]): string {
  const rows = tasks.map(({ name, items, arms, present, missing, licence }) => {
    const state =
      licence === null ? "generated" : !present ? "missing" : missing.length > 0 ? "0-shot only" : "present";
    const remedy = missing.length > 0 ? `: docot pull ${name}` : "";
    return [name, String(items), arms.length === DEFAULT_ARMS.length ? "all ten" : arms.join(", "), state + remedy];
  });
  return paragraphs(tableLines([["task", "items", "arms", "data"], ...rows], 4), [
    wrap(`The ten arms: ${DEFAULT_ARMS.join(", ")}.`),
    wrap(`Optional, on every task: ${OPTIONAL_ARMS.join(", ")}.`),
    "A file of your own is a task too. Check how it is read with: docot tasks show FILE",
  ]);
}

function itemLines({ id, context, question, options, reasoning, answer }: Item): string[] {
  const fields = Object.entries({ context, question, options: options && optionLines(options), reasoning, answer });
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
