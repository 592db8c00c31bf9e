import { z } from "zod";

const addedTokenSchema = z.looseObject({ content: z.string(), special: z.boolean().default(false) });

export const tokenizerSchema = z.looseObject({
  added_tokens: z.array(addedTokenSchema.extend({ id: z.int() })).default([]),
  model: z.looseObject({
    type: z.literal("BPE"),
    byte_fallback: z.boolean().nullish(),
    vocab: z.record(z.string(), z.int()),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()])])),
  }),
});

const namedToken = z.union([z.string(), z.object({ content: z.string() }).transform((token) => token.content)]);

/** tokenizer_config.json, and the files that hold a part of it. */
export const settingsSchema = z.looseObject({
  tokenizer_class: z.string().nullish(),
  bos_token: namedToken.nullish(),
  eos_token: namedToken.nullish(),
  unk_token: namedToken.nullish(),
  pad_token: namedToken.nullish(),
  additional_special_tokens: z.array(namedToken).nullish(),
  added_tokens_decoder: z.record(z.string().regex(/^\d+$/), addedTokenSchema).nullish(),
  add_bos_token: z.boolean().nullish(),
  add_prefix_space: z.boolean().nullish(),
  legacy: z.boolean().nullish(),
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
});

export type TokenizerJson = z.infer<typeof tokenizerSchema>;
export type AddedToken = TokenizerJson["added_tokens"][number];
export type Settings = z.infer<typeof settingsSchema>;

/** One step of a tokenizer.json's normaliser or pre-tokenizer. */
export interface Step {
  type?: string;
  normalizers?: Step[];
  pretokenizers?: Step[];
  pattern?: { Regex?: string; String?: string };
  individual_digits?: boolean;
  prepend_scheme?: string;
  split?: boolean;
}

export function stepsOf(stage: unknown): Step[] {
  const step = stage as Step | null | undefined;
  return step ? ((step.normalizers ?? step.pretokenizers)?.flatMap(stepsOf) ?? [step]) : [];
}
