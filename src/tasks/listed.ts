import { DocotError } from "../base/errors.js";
import { letterOf } from "./answers/letters.js";
import { choiceAmong } from "./formats/choice.js";
import { type CustomAnswers, customFormat } from "./formats/custom.js";
import type { AnswerFormat } from "./formats/format.js";
import { NUMBER } from "./formats/number.js";
import type { Item } from "./item.js";
import type { Task } from "./task.js";

export interface TaskLists {
  name: string;
  noun?: string;
  items: Item[];
  /** Of items without options. Default: numbers. */
  format?: AnswerFormat;
  custom?: CustomAnswers;
  /** Default all. */
  defaultItems?: number;
  /** Default: the first items that have reasoning, which then are not tested. */
  demonstrations?: Item[];
}

export function templateFor(
  { context, options }: Pick<Item, "context" | "options">,
  format: AnswerFormat,
): Task["template"] {
  return {
    ...(context && { context: "<<context>>" }),
    question: "<<question>>",
    ...(options && { options: ["<<first option>>", "<<second option, and so on>>"] }),
    reasoning: "<<reason step by step>>",
    conclusion: format.conclusion(format.blank),
  };
}

export const asDemonstration = (item: Item & { reasoning: string }, format: AnswerFormat) => ({
  ...item,
  conclusion: format.conclusion(item.answer),
});

/** An item gives another away if they share one of these: the options in any order, or the right one among other wrong ones. */
function repeatKeys({ context = "", question, options, answer }: Item): string[] {
  const loose = (text = "") => text.toLowerCase().replace(/\s+/g, " ").trim();
  const asked = loose(`${context} ${question}`);
  if (!options) return [asked];
  const right = options.find((_, place) => letterOf(place) === answer);
  return [JSON.stringify([asked, options.map(loose).sort()]), JSON.stringify([asked, loose(right)])];
}

/** A task whose items are all at hand: a data set, a user's file, or a program's list. */
export function listedTask({
  name,
  noun,
  items,
  format: open = NUMBER,
  custom = {},
  defaultItems,
  demonstrations: given,
}: TaskLists): Task {
  const options = items.flatMap((item) => item.options ?? []);
  const choice = options.length > 0;
  const format = customFormat(choice ? choiceAmong(options) : (open.among?.(items) ?? open), custom, items);
  const worked = (given ?? items).flatMap(({ reasoning, ...item }) => (reasoning ? [{ ...item, reasoning }] : []));
  if (worked.some(({ options }) => (options !== undefined) !== choice)) {
    throw new DocotError(
      `The items of ${name} have ${choice ? "options" : "no options"}, unlike its demonstrations.`,
      "Give demonstrations of the same kind.",
    );
  }

  function demonstrations(count: number) {
    if (count <= worked.length) return worked.slice(0, count).map((item) => asDemonstration(item, format));
    throw new DocotError(
      `${name} has only ${worked.length} demonstrations with reasoning, not ${count}.`,
      `Use --shots ${worked.length}${given ? " or fewer" : ", add a reasoning column, or give --demonstrations FILE"}.`,
    );
  }

  return {
    name,
    format,
    noun: noun ?? (choice ? "multiple-choice problem" : "problem"),
    template: templateFor(
      { context: items.find(({ context }) => context)?.context, options: items[0]?.options },
      format,
    ),
    ids: new Set(items.map(({ id }) => id)),
    demonstrations,
    items(count = defaultItems, shots = 0) {
      const shown = new Set(demonstrations(shots).flatMap(repeatKeys));
      const isShown = (item: Item) => shots > 0 && repeatKeys(item).some((key) => shown.has(key));
      const tested = items.filter((item) => !isShown(item)).slice(0, count);
      if (tested.length > 0) return tested;
      throw new DocotError(
        `${name} has no items left once ${shots} are shown as demonstrations.`,
        "Use fewer --shots, or give other items with --demonstrations FILE.",
      );
    },
  };
}
