import iconv from "iconv-lite";
import { z } from "zod";
import { oneOf, text, yesOrNo } from "../base/fields.js";
import type { CustomTask } from "./custom-task.js";
import type { Layout } from "./file/layout.js";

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

export type TaskEntry = string | FileTask | CustomTask;

const column = z
  .union([z.string().trim(), z.int().transform(String)], { error: "must be a name or a number" })
  .optional();

export const fileSettingsFields = {
  columns: z
    .strictObject({
      id: column,
      question: column,
      answer: column,
      context: column,
      options: column,
      reasoning: column,
      chain: column,
      aliases: column,
    })
    .optional(),
  answers: oneOf(["number", "expression", "letter", "text", "index0", "index1"]).optional(),
  decimal: oneOf(["point", "comma"]).optional(),
  // A plain boolean, since iconv's own type would make users of our declarations install Node's.
  encoding: text
    .refine((name): boolean => iconv.encodingExists(name), "must name an encoding, such as windows-1250 or macroman")
    .optional(),
  skipBadRows: yesOrNo.optional(),
  demonstrations: text.optional(),
};

export const fileTaskSchema = z.strictObject({
  file: text,
  name: text.optional(),
  noun: text.optional(),
  ...fileSettingsFields,
});

export const isHubDataset = (source: string) => source.startsWith("hf:");

/** As the user gave it, without its items. */
export const taskLabel = (entry: TaskEntry) =>
  typeof entry === "string" ? entry : "file" in entry ? entry.file : entry.name;
