import { randomUUID } from "node:crypto";
import { z } from "zod";
import { THINK_TAGS } from "../../../base/thinking.js";
import { UNKNOWN_CONTEXT } from "../../engine.js";
import { renderedTemplate } from "../rendered-template.js";
import { GPU_SERVER_FIELDS, gpuServerSampling, type ServerProfile, type ServerTokenizer } from "./profile.js";

const tokenized = z.object({ tokens: z.array(z.int()) });
const tokenizerInfo = z.object({
  chat_template: z.string().optional().catch(undefined),
  bos_token: z.string().nullish(),
  eos_token: z.string().nullish(),
});

/** For each position of the prompt, some tokens by their ids. The prompt's own is among them. */
const position = z.record(z.string(), z.object({ logprob: z.number() })).nullable();
const scored = z.object({ choices: z.array(z.object({ prompt_logprobs: z.array(position).nullish() })) });

export const vllm: ServerProfile = async (client, card) => {
  const model = card.id;
  const tokenize = async (body: object) =>
    (await client.json(`${client.root}/tokenize`, tokenized, { model, ...body })).tokens;
  const tokenizer: ServerTokenizer = {
    encode: (prompt, wrapped = false) => tokenize({ prompt, add_special_tokens: wrapped }),
    decode: async (tokens) =>
      (await client.json(`${client.root}/detokenize`, z.object({ prompt: z.string() }), { model, tokens })).prompt,
    // vLLM does not tell control tokens from other added tokens, so any that is one token counts.
    isControl: async (spelling) => !THINK_TAGS.includes(spelling) && (await tokenizer.encode(spelling)).length === 1,
  };

  const about = await client.jsonIfServed(`${client.root}/version`, z.object({ version: z.string() }));
  // Served only with --enable-tokenizer-info-endpoint.
  const info = await client.jsonIfServed(`${client.root}/tokenizer_info`, tokenizerInfo);
  const { bos_token: bos, eos_token: eos, chat_template: source } = info ?? {};
  return {
    weights: { model: card.root ?? model, ...(card.base && { base: card.base }) },
    numerics: { version: about?.version ?? "unknown" },
    context: card.max_model_len ?? UNKNOWN_CONTEXT,
    concurrency: 256,
    takesSalt: true,
    tokenizer,
    bos: bos ?? undefined,
    eos: eos ?? undefined,
    template: async () =>
      source && eos ? { source, bos: bos ?? "", eos } : renderedTemplate(tokenizer, tokenize, model),
    takesTopK: true,
    sampled: gpuServerSampling,
    // vLLM takes nothing from its prefix cache for such a request.
    async logprobs(prompt, start) {
      const body = { model, prompt, max_tokens: 1, temperature: 0, prompt_logprobs: 1, add_special_tokens: false };
      const { choices } = await client.json(`${client.url}/completions`, scored, body);
      return prompt.map((token, index) => choices[0]?.prompt_logprobs?.[index]?.[token]?.logprob).slice(start);
    },
    fields: (fresh) => ({
      ...GPU_SERVER_FIELDS,
      add_special_tokens: false,
      spaces_between_special_tokens: false,
      watermarking: false,
      ...(fresh && { cache_salt: randomUUID() }),
    }),
  };
};
