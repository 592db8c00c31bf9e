import { randomUUID } from "node:crypto";
import { z } from "zod";
import { UNKNOWN_CONTEXT } from "../../engine.js";
import { renderedTemplate } from "../rendered-template.js";
import { GPU_SERVER_FIELDS, type ServerProfile, type ServerTokenizer } from "./profile.js";

const tokenized = z.object({ tokens: z.array(z.int()) });
const detokenized = z.object({ text: z.string() });
const serverInfo = z.object({
  model_path: z.string(),
  version: z.string().default("unknown"),
  revision: z.string().nullish(),
  dtype: z.string().default("auto"),
  kv_cache_dtype: z.string().default("auto"),
  quantization: z.string().nullish(),
});

export const sglang: ServerProfile = async (client, card) => {
  const model = card.id;
  const tokenize = async (body: object) =>
    (await client.json(`${client.url}/tokenize`, tokenized, { model, ...body })).tokens;
  const detokenize = async (tokens: number[], skip_special_tokens: boolean) =>
    (await client.json(`${client.url}/detokenize`, detokenized, { model, tokens, skip_special_tokens })).text;
  const tokenizer: ServerTokenizer = {
    encode: (prompt, wrapped = false) => tokenize({ prompt, add_special_tokens: wrapped }),
    decode: (tokens) => detokenize(tokens, false),
    isControl: async (spelling) => (await detokenize(await tokenizer.encode(spelling), true)) === "",
  };

  const info =
    (await client.jsonIfServed(`${client.root}/server_info`, serverInfo)) ??
    (await client.json(`${client.root}/get_server_info`, serverInfo));
  const { model_path, revision, version, dtype, kv_cache_dtype, quantization } = info;
  return {
    // Folders that say "adapter" here hold the base model's replies, and must not be added to.
    weights: { model: model_path, ...(revision && { revision }), ...(card.base && { lora: card.root ?? model }) },
    numerics: { version, dtype, cacheType: kv_cache_dtype, quantisation: quantization ?? "as stored" },
    quantisation: quantization ?? undefined,
    context: card.max_model_len ?? UNKNOWN_CONTEXT,
    concurrency: 256,
    takesSalt: true,
    tokenizer,
    template: () => renderedTemplate(tokenizer, tokenize, model),
    fields: (fresh) => ({
      ...GPU_SERVER_FIELDS,
      // An adapter's name as "model" is accepted, but the base answers.
      ...(card.base && { lora_path: model }),
      ...(fresh && { cache_salt: randomUUID() }),
    }),
  };
};
