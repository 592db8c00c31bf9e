import { z } from "zod";
import { THINK_TAGS } from "../../../base/thinking.js";
import { controlLookalikesIn } from "../../control-tokens.js";
import { GREEDY, type ServerProfile } from "./profile.js";

const tokenized = z.object({ tokens: z.array(z.int()) });
const properties = z.object({
  default_generation_settings: z.object({ n_ctx: z.int().positive() }),
  total_slots: z.int().positive(),
  model_path: z.string(),
  model_ftype: z.string().optional().catch(undefined),
  chat_template: z.string(),
  bos_token: z.string().optional(),
  eos_token: z.string().optional(),
  build_info: z.string().default("unknown"),
});
const adapters = z.array(z.object({ path: z.string(), scale: z.number() }));

/** What llama-server reports, less white space, for a model that has no template. */
const STAND_IN_TEMPLATE =
  "{%-formessageinmessages-%}{{-'<|im_start|>'+message.role+''+message.content+'<|im_end|>'-}}{%-endfor-%}{%-ifadd_generation_prompt-%}{{-'<|im_start|>assistant'-}}{%-endif-%}";

const SAMPLING = {
  ...GREEDY,
  samplers: ["top_k", "temperature"],
  top_k: 1,
  min_p: 0,
  typical_p: 1,
  repeat_penalty: 1,
  dry_multiplier: 0,
  xtc_probability: 0,
  dynatemp_range: 0,
  mirostat: 0,
  seed: 0,
  ignore_eos: false,
  stop: [],
};

/** "Q4_K - Medium" is Q4_K_M, and "all F32" is F32. */
const quantisationOf = (fileType?: string) =>
  fileType?.replace(/^(\(guessed\) )?(all )?/, "").replace(/ - ([SML])\w+/, "_$1");

export const llamaServer: ServerProfile = async (client, { id: model, meta }) => {
  const query = `?model=${encodeURIComponent(model)}`;
  const props = await client.json(`${client.root}/props${query}`, properties);
  const loaded = (await client.jsonIfServed(`${client.root}/lora-adapters${query}`, adapters)) ?? [];
  const { chat_template: source, bos_token: bos, eos_token: eos } = props;
  const tokenize = async (content: string, add_special: boolean, parse_special: boolean) =>
    (await client.json(`${client.root}/tokenize`, tokenized, { model, content, add_special, parse_special })).tokens;

  // The server leaves control tokens out of a reply's text unless they are named.
  const inTemplate = controlLookalikesIn(`${source} ${bos}`).filter((spelling) => !THINK_TAGS.includes(spelling));
  const preserved = [...THINK_TAGS, ...new Set(inTemplate.filter((spelling) => spelling !== eos))];
  return {
    weights: {
      model: props.model_path,
      ...(meta && { parameters: meta.n_params, bytes: meta.size }),
      ...(loaded.length > 0 && { adapters: loaded.map(({ path, scale }) => `${path} × ${scale}`).join(", ") }),
    },
    numerics: { version: props.build_info },
    quantisation: quantisationOf(props.model_ftype),
    context: props.default_generation_settings.n_ctx,
    concurrency: props.total_slots + 1,
    tokenizer: {
      encode: (text, wrapped = false) => tokenize(text, wrapped, true),
      decode: async (tokens) =>
        (await client.json(`${client.root}/detokenize`, z.object({ content: z.string() }), { model, tokens })).content,
      isControl: async (spelling) =>
        (await tokenize(spelling, false, true)).length < (await tokenize(spelling, false, false)).length,
    },
    bos,
    eos,
    shownEnds: eos ? [eos, ...inTemplate] : inTemplate,
    template: async () =>
      ["", STAND_IN_TEMPLATE].includes(source.replace(/\s/g, "")) ? null : { source, bos: bos ?? "", eos: eos ?? "" },
    takesTopK: true,
    sampled: ({ temperature, topP = 1, topK = 0, seed }) => ({
      samplers: ["temperature", "top_k", "top_p"],
      temperature,
      top_k: topK,
      top_p: topP,
      seed,
    }),
    fields: (fresh) => ({
      ...SAMPLING,
      ...(fresh && { cache_prompt: false }),
      // Reuse past a difference would keep cells that were computed with another arm's text in view.
      n_cache_reuse: 0,
      preserved_tokens: preserved,
      timings_per_token: true,
      stream_options: { include_usage: true },
    }),
  };
};
