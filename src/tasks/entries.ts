import iconv from "iconv-lite";
import { z } from "zod";
import { oneOf, text, yesOrNo } from "../base/fields.js";
import { LIMITS } from "../base/limits.js";
import { letterOf } from "./answers/letters.js";
import { normaliseAnswer } from "./answers/normalise.js";
import type { Layout } from "./file/layout.js";
import type { Item } from "./item.js";

export interface FileSettings extends Layout {
  /** A file of worked examples for `shots`. Default: the first rows that have reasoning, which then are not tested. */
  demonstrations?: string;
}

/** A file of items, with settings of its own. */
export interface FileTask extends FileSettings {
  /** A file, a folder of files, or `hf:<owner>/<dataset>[:<config>][:<split>]`. */
  file: string;
  /** Default: the file's. */
  name?: string;
  /** How the instruction refers to one item, such as "physics problem". */
  noun?: string;
}

/** A program's own items. Each answer is a number, or the letter of one of its options. */
export interface CustomTask {
  name: string;
  noun?: string;
  items: Item[];
  /** Default: the first items that have reasoning, which then are not tested. */
  demonstrations?: Item[];
}

export type TaskEntry = string | FileTask | CustomTask;

const column = z
  .union([z.string().trim(), z.int().transform(String)], { error: "must be a name or a number" })
  .optional();

export const fileSettingsFields = {
  columns: z
    .strictObject({ id: column, question: column, answer: column, context: column, options: column, reasoning: column })
    .optional(),
  answers: oneOf(["number", "expression", "letter", "text", "index0", "index1"]).optional(),
  decimal: oneOf(["point", "comma"]).optional(),
  encoding: text.refine(iconv.encodingExists, "must name an encoding, such as windows-1250 or macroman").optional(),
  skipBadRows: yesOrNo.optional(),
  demonstrations: text.optional(),
};

const part = (schema: z.ZodString) =>
  schema.max(LIMITS.itemCharacters, `is longer than the limit of ${LIMITS.itemCharacters} characters`);

const item = z
  .object({
    id: text,
    question: part(text),
    answer: text.transform(normaliseAnswer),
    context: part(z.string().trim()).optional(),
    options: z.array(part(text)).min(2, "must be two or more").max(26, "must be at most 26").optional(),
    reasoning: part(z.string().trim()).optional(),
    columns: z.record(z.string(), z.coerce.string()).optional(),
  })
  .refine(
    ({ answer, options }) =>
      options ? options.some((_, index) => letterOf(index) === answer) : /^-?\d+([./]\d+)?$/.test(answer),
    { path: ["answer"], error: "must be a number, or the letter of one of the item's options" },
  );

const items = z
  .array(item)
  .min(1, "must not be empty")
  .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, "must not repeat an id")
  .refine((all) => new Set(all.map(({ options }) => !options)).size <= 1, "must all have options, or none");

export const fileTaskSchema = z.strictObject({
  file: text,
  name: text.optional(),
  noun: text.optional(),
  ...fileSettingsFields,
});
export const customTaskSchema = z.strictObject({
  name: text,
  noun: text.optional(),
  items,
  demonstrations: items.optional(),
});

export const isHubDataset = (source: string) => source.startsWith("hf:");

/** As the user gave it, without its items. */
export const taskLabel = (entry: TaskEntry) =>
  typeof entry === "string" ? entry : "file" in entry ? entry.file : entry.name;
