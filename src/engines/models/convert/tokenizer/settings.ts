// A tokenizer's settings and chat template. A checkpoint that lacks them has those of its training run.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { readJsonFile } from "../../../../base/json-file.js";
import { foldersBeside, holdsTokenizer, tokenizerFilesIn } from "../../layout.js";
import { cannotConvert, USE_REFERENCE_CONVERTER } from "../refusal.js";
import { type Settings, settingsSchema } from "./schemas.js";

export function optional<T>(folder: string, name: string, schema: z.ZodType<T>): T | undefined {
  const file = join(folder, name);
  return existsSync(file) ? readJsonFile(file, schema, USE_REFERENCE_CONVERTER) : undefined;
}

export const readTokenizerSettings = (folder: string): Settings => ({
  ...optional(folder, "special_tokens_map.json", settingsSchema),
  ...optional(folder, "tokenizer_config.json", settingsSchema),
});

function templateIn(folder: string): string | undefined {
  const file = join(folder, "chat_template.jinja");
  const templates = existsSync(file)
    ? readFileSync(file, "utf8")
    : (readTokenizerSettings(folder).chat_template ??
      optional(folder, "chat_template.json", settingsSchema)?.chat_template);
  if (!Array.isArray(templates)) return templates ?? undefined;
  const chosen = templates.find(({ name }) => name === "default");
  if (!chosen) throw cannotConvert(folder, "none of its chat templates is named default");
  return chosen.template;
}

const nearest = (folder: string, has: (folder: string) => unknown) => [folder, ...foldersBeside(folder)].find(has);

/** An adapter may have a tokenizer's settings and no vocabulary. */
export const tokenizerFolder = (folder: string) =>
  nearest(folder, holdsTokenizer) ?? nearest(folder, (one) => existsSync(join(one, "tokenizer_config.json"))) ?? folder;

const templateFolder = (folder: string) => nearest(folder, templateIn) ?? folder;
export const readChatTemplate = (folder: string) => templateIn(templateFolder(folder));

/** The files that a model takes from other folders, as paths from its own. */
export function borrowedFiles(folder: string): string[] {
  if (foldersBeside(folder).length === 0) return [];
  const others = new Set([tokenizerFolder(folder), templateFolder(folder)].filter((other) => other !== folder));
  return [...others].flatMap((other) => tokenizerFilesIn(other, folder));
}
