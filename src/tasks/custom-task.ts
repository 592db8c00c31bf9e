import { z } from "zod";
import { oneOf, text } from "../base/fields.js";
import { LIMITS } from "../base/limits.js";
import { letterOf } from "./answers/letters.js";
import type { CustomAnswers } from "./formats/custom.js";
import { EXPRESSION } from "./formats/expression.js";
import type { AnswerFormat } from "./formats/format.js";
import { NUMBER } from "./formats/number.js";
import { TEXT } from "./formats/text.js";
import type { Item } from "./item.js";

/** A program's own items. */
export interface CustomTask extends CustomAnswers {
  name: string;
  noun?: string;
  /** Where they have options, each answer is the letter of one. */
  items: Item[];
  /** Default: the first items that have reasoning, which then are not tested. */
  demonstrations?: Item[];
  /** What the answers of items without options are. Default numbers, or text with `readAnswer` or `sameAnswer`. */
  answers?: "number" | "expression" | "text";
}

const FORMAT_OF = { number: NUMBER, expression: EXPRESSION, text: TEXT };

export const formatOfTask = ({ answers, readAnswer, sameAnswer }: CustomTask) =>
  FORMAT_OF[answers ?? (readAnswer || sameAnswer ? "text" : "number")];

const part = (schema: z.ZodString) =>
  schema.max(LIMITS.itemCharacters, `is longer than the limit of ${LIMITS.itemCharacters} characters`);

const item = z.object({
  id: text,
  question: part(text),
  answer: text,
  aliases: z.array(text).optional(),
  context: part(z.string().trim()).optional(),
  options: z.array(part(text)).min(2, "must be two or more").max(26, "must be at most 26").optional(),
  reasoning: part(z.string().trim()).optional(),
  chain: part(z.string().regex(/\S/, "must not be empty")).optional(),
  columns: z.record(z.string(), z.coerce.string()).optional(),
});

const items = z
  .array(item)
  .min(1, "must not be empty")
  .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, "must not repeat an id")
  .refine((all) => new Set(all.map(({ options }) => !options)).size <= 1, "must all have options, or none")
  .refine((all) => new Set(all.map(({ chain }) => !chain)).size <= 1, "must all have a chain, or none");

const aFunction = <T>() => z.custom<T>((value) => typeof value === "function", "must be a function").optional();

function normalised(written: Item, format: AnswerFormat): Item {
  const { normalise } = written.options ? NUMBER : format;
  const aliases = written.aliases?.length ? written.aliases.map(normalise) : undefined;
  return { ...written, answer: normalise(written.answer), ...(written.aliases && { aliases }) };
}

function faultOf({ answer, options }: Item, task: CustomTask): string | undefined {
  const format = formatOfTask(task);
  if (!options && format !== NUMBER)
    return task.readAnswer || format.accepts(answer) ? undefined : "must be short, and on one line";
  if (options ? options.some((_, index) => letterOf(index) === answer) : /^-?\d+([./]\d+)?$/.test(answer)) return;
  const otherwise = options ? "" : ', unless the task has answers: "expression" or "text"';
  return `must be a number, or the letter of one of the item's options${otherwise}`;
}

export const customTaskSchema = z
  .strictObject({
    name: text,
    noun: text.optional(),
    items,
    demonstrations: items.optional(),
    answers: oneOf(["number", "expression", "text"]).optional(),
    readAnswer: aFunction<CustomTask["readAnswer"]>(),
    sameAnswer: aFunction<CustomTask["sameAnswer"]>(),
  })
  .transform((task, { issues }): CustomTask => {
    const checked = (list: "items" | "demonstrations") =>
      task[list]?.map((written, index) => {
        const item = normalised(written, formatOfTask(task));
        const message = faultOf(item, task);
        if (message) issues.push({ code: "custom", message, input: written.answer, path: [list, index, "answer"] });
        return item;
      });
    return { ...task, items: checked("items") ?? [], demonstrations: checked("demonstrations") };
  });
