import { isRecord } from "../../../base/fields.js";

/** What transformers takes for a setting that a Gemma 3 config leaves out, as those of the larger models do. */
const DEFAULTS = {
  vocab_size: 262_208,
  num_attention_heads: 8,
  num_key_value_heads: 4,
  head_dim: 256,
  max_position_embeddings: 131_072,
  rms_norm_eps: 1e-6,
  tie_word_embeddings: true,
  query_pre_attn_scalar: 256,
};

type Settings = Record<string, unknown> & { model_type: string };

/** The settings of the language model. From 4B up, Gemma 3 has them inside those of a model that also sees images. */
export function textSettings(settings: Settings): Settings {
  if (settings.model_type === "gemma3_text") return { ...DEFAULTS, ...settings };
  if (settings.model_type !== "gemma3" || !isRecord(settings.text_config)) return settings;
  const { eos_token_id, quantization_config, auto_map, text_config } = settings;
  const outer = { quantization_config, auto_map, ...(eos_token_id !== undefined && { eos_token_id }) };
  return { ...DEFAULTS, ...text_config, ...outer, model_type: "gemma3_text" };
}

/** A tensor's name in the language model alone. Nothing for one that only images pass through. */
export function textTensorName(name: string): string | undefined {
  if (/^(model\.)?(vision_tower|multi_modal_projector)\./.test(name)) return undefined;
  return name.replace(/^language_model\./, "").replace(/^model\.language_model\./, "model.");
}

/** llama.cpp does not read `query_pre_attn_scalar`. It knows the 27B model by its 62 layers. */
export const assumedQueryScalar = (layers: number, width: number, heads: number, headSize: number) =>
  layers === 62 ? Math.floor(width / heads) : headSize;
