import { randomUUID } from "node:crypto";
import { z } from "zod";
import { UNKNOWN_CONTEXT } from "../../engine.js";
import { renderedTemplate } from "../rendered-template.js";
import { GPU_SERVER_FIELDS, gpuServerSampling, type ServerProfile, type ServerTokenizer } from "./profile.js";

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

const logprobAndToken = z.tuple([z.number().nullable(), z.int()], z.unknown());
const scored = z.object({ meta_info: z.object({ input_token_logprobs: z.array(logprobAndToken).default([]) }) });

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
    takesTopK: true,
    sampled: gpuServerSampling,
    async logprobs(tokens, start, fresh) {
      const { meta_info } = await client.json(`${client.root}/generate`, scored, {
        input_ids: tokens,
        sampling_params: { max_new_tokens: 1, temperature: 0 },
        return_logprob: true,
        // The first token that it lists has no log-probability.
        logprob_start_len: start - 1,
        ...(card.base && { lora_path: model }),
        ...(fresh && { extra_key: randomUUID() }),
      });
      const listed = meta_info.input_token_logprobs.slice(start - tokens.length);
      return listed.map(([logprob, token], index) => (token === tokens[start + index] ? logprob : undefined));
    },
    fields: (fresh) => ({
      ...GPU_SERVER_FIELDS,
      // An adapter's name as "model" is accepted, but the base answers.
      ...(card.base && { lora_path: model }),
      ...(fresh && { cache_salt: randomUUID() }),
    }),
  };
};
