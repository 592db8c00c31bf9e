import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../../json-file.js";
import { tokenIds } from "./config.js";
import { cannotConvert, USE_REFERENCE_CONVERTER } from "./refusal.js";

const tokenizerSchema = z.looseObject({
  added_tokens: z
    .array(z.looseObject({ id: z.int(), content: z.string(), special: z.boolean().default(false) }))
    .default([]),
  pre_tokenizer: z.unknown(),
  model: z.looseObject({
    type: z.literal("BPE"),
    vocab: z.record(z.string(), z.int()),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()])])),
  }),
});

const specialToken = z
  .union([z.string(), z.object({ content: z.string() }).transform((token) => token.content)])
  .nullish();
const settingsSchema = z.looseObject({
  bos_token: specialToken,
  eos_token: specialToken,
  unk_token: specialToken,
  pad_token: specialToken,
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
});

/** A checkpoint's tokenizer, gathered from the several files that transformers spreads it over. */
export function readTokenizerFiles(folder: string) {
  const optional = <T>(name: string, schema: z.ZodType<T>) =>
    existsSync(join(folder, name)) ? readJsonFile(join(folder, name), schema, USE_REFERENCE_CONVERTER) : undefined;

  const tokenizer = optional("tokenizer.json", tokenizerSchema);
  if (!tokenizer) throw cannotConvert(folder, "it has no tokenizer.json");
  const settings = {
    ...optional("special_tokens_map.json", settingsSchema),
    ...optional("tokenizer_config.json", settingsSchema),
  };

  const templateFile = join(folder, "chat_template.jinja");
  const templates = existsSync(templateFile)
    ? readFileSync(templateFile, "utf8")
    : (settings.chat_template ?? optional("chat_template.json", settingsSchema)?.chat_template);
  const chatTemplate = Array.isArray(templates)
    ? templates.find(({ name }) => name === "default")?.template
    : templates;
  if (Array.isArray(templates) && !chatTemplate)
    throw cannotConvert(folder, "none of its chat templates is named default");

  const generation = optional("generation_config.json", z.object({ eos_token_id: tokenIds }));
  return { folder, tokenizer, settings, chatTemplate, generationEndIds: [generation?.eos_token_id ?? []].flat() };
}

export type TokenizerFiles = ReturnType<typeof readTokenizerFiles>;
