import { join } from "node:path";
import { z } from "zod";
import { isRecord } from "../../../base/fields.js";
import { readJsonFile } from "../../../base/json-file.js";
import { cannotConvert, USE_REFERENCE_CONVERTER } from "./refusal.js";
import { isDefaultRope, llama3Scaling } from "./rope.js";
import { isSliding, readSliding, slidingFields } from "./sliding.js";

/** What transformers takes for a setting that a Gemma 3 config leaves out, as those of the larger models do. */
const GEMMA_DEFAULTS = {
  vocab_size: 262_208,
  num_attention_heads: 8,
  num_key_value_heads: 4,
  head_dim: 256,
  max_position_embeddings: 131_072,
  rms_norm_eps: 1e-6,
  tie_word_embeddings: true,
  query_pre_attn_scalar: 256,
};
const SMOLLM3_DEFAULTS = { num_key_value_heads: 4, rope_theta: 2e6, sliding_window: null, tie_word_embeddings: true };

type Settings = Record<string, unknown> & { model_type: string };

/** The settings of the language model. From 4B up, Gemma 3 has them inside those of a model that also sees images. */
export function textSettings(settings: Settings): Settings {
  if (settings.model_type === "smollm3") return { ...SMOLLM3_DEFAULTS, ...settings };
  if (settings.model_type === "gemma3_text") return { ...GEMMA_DEFAULTS, ...settings };
  if (settings.model_type !== "gemma3" || !isRecord(settings.text_config)) return settings;
  const { eos_token_id, quantization_config, auto_map, text_config } = settings;
  const outer = { quantization_config, auto_map, ...(eos_token_id !== undefined && { eos_token_id }) };
  return { ...GEMMA_DEFAULTS, ...text_config, ...outer, model_type: "gemma3_text" };
}

/** Without the parts that torch.compile, FSDP, activation checkpointing and DDP add to a tensor's name. */
export const unwrapped = (name: string) =>
  name.replace(/(?<=^|\.)(_orig_mod|_fsdp_wrapped_module|_checkpoint_wrapped_module|module)\./g, "");

/** A tensor's name in the language model alone. Nothing for one that only images pass through. */
export function textTensorName(name: string): string | undefined {
  if (/^(model\.)?(vision_tower|multi_modal_projector)\./.test(name)) return undefined;
  return name.replace(/^language_model\./, "").replace(/^model\.language_model\./, "model.");
}

/** llama.cpp does not read `query_pre_attn_scalar`. It knows the 27B model by its 62 layers. */
export const assumedQueryScalar = (layers: number, width: number, heads: number, headSize: number) =>
  layers === 62 ? Math.floor(width / heads) : headSize;

/** By `model_type`: the class in transformers, and the architecture in llama.cpp. */
const MODEL_TYPES = {
  llama: { className: "LlamaForCausalLM", architecture: "llama" },
  mistral: { className: "MistralForCausalLM", architecture: "llama" },
  qwen2: { className: "Qwen2ForCausalLM", architecture: "qwen2" },
  qwen3: { className: "Qwen3ForCausalLM", architecture: "qwen3" },
  olmo2: { className: "Olmo2ForCausalLM", architecture: "olmo2" },
  olmo3: { className: "Olmo3ForCausalLM", architecture: "olmo2" },
  gemma3_text: { className: "Gemma3ForCausalLM", architecture: "gemma3" },
  smollm3: { className: "SmolLM3ForCausalLM", architecture: "smollm3" },
} as const;
type ModelType = keyof typeof MODEL_TYPES;
export const ARCHITECTURES: string[] = Object.values(MODEL_TYPES).map(({ architecture }) => architecture);
/** Whether llama.cpp rotates neighbouring rows of a head, so that those of queries and keys must be reordered. */
export const interleavesHeads = (architecture: string) => architecture === "llama" || architecture === "smollm3";

const size = z.int().positive();
const ropeSettings = z.looseObject({ rope_theta: z.number().positive().optional() }).nullish();
export const tokenIds = z.union([z.int(), z.array(z.int())]).nullish();

const schema = z.object({
  model_type: z.enum(Object.keys(MODEL_TYPES) as ModelType[]),
  vocab_size: size,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size,
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.nullish(),
  max_position_embeddings: size,
  sliding_window: z.int().nonnegative().nullable().default(4096),
  use_sliding_window: z.boolean().nullish(),
  rms_norm_eps: z.number().positive(),
  rope_theta: z.number().positive().nullish(),
  rope_scaling: ropeSettings,
  // transformers 5 keeps the base frequency and the scaling here.
  rope_parameters: ropeSettings,
  tie_word_embeddings: z.boolean().default(false),
  bos_token_id: z.int().nullish(),
  eos_token_id: tokenIds,
  ...slidingFields,
});

// Only llama.cpp's Llama takes a table of frequencies. Those with sliding layers are checked where they are read.
const isHandledRope = (value: unknown, type: ModelType) =>
  isSliding(type) ||
  isDefaultRope(value) ||
  (MODEL_TYPES[type].architecture === "llama" && llama3Scaling(value) !== undefined);

/** Settings that change what the model computes, with the values that the conversion gets right. */
const HANDLED: Record<string, (value: unknown, type: ModelType) => boolean> = {
  model_type: (value) => Object.hasOwn(MODEL_TYPES, String(value)),
  // FSDP2 renames the class that it wraps.
  architectures: (value, type) => String(value).replace(/^FSDP/, "") === MODEL_TYPES[type].className,
  hidden_act: (value, type) => type === "gemma3_text" || value === "silu",
  hidden_activation: (value, type) => type !== "gemma3_text" || value === "gelu_pytorch_tanh",
  attn_logit_softcapping: () => false,
  final_logit_softcapping: () => false,
  tie_word_embeddings: (value, type) => !value || MODEL_TYPES[type].architecture !== "olmo2",
  attention_bias: (value, type) => value === (type === "qwen2"),
  mlp_bias: (value) => value === false,
  is_causal: (value) => value === true,
  use_bidirectional_attention: (value) => value === false,
  use_mrope: (value) => value === false,
  rope_interleaved: (value) => value === false,
  partial_rotary_factor: (value) => value === 1,
  // llama.cpp leaves the rotary embedding out of every fourth layer of SmolLM3, whatever its config says.
  no_rope_layer_interval: (value) => value === 4,
  no_rope_layers: (value) => Array.isArray(value) && value.every((rotates, layer) => !rotates === (layer % 4 === 3)),
  rope_scaling: isHandledRope,
  rope_parameters: isHandledRope,
  quantization_config: () => false,
  auto_map: () => false,
};

/** llama.cpp gives these architectures no sliding window. Up to the window's length, that computes the same. */
function contextLength(config: z.infer<typeof schema>): number {
  const slides = config.model_type === "mistral" || config.use_sliding_window;
  return Math.min(config.max_position_embeddings, (slides && config.sliding_window) || Number.POSITIVE_INFINITY);
}

export function readConfig(folder: string) {
  const file = join(folder, "config.json");
  const asText = z.looseObject({ model_type: z.string() }).transform(textSettings);
  const settings = readJsonFile(file, asText, USE_REFERENCE_CONVERTER);
  for (const [key, isHandled] of Object.entries(HANDLED)) {
    const value = settings[key] ?? undefined;
    if (value !== undefined && !isHandled(value, settings.model_type as ModelType))
      throw cannotConvert(file, `docot does not handle ${key} = ${JSON.stringify(value)}`);
  }
  const config = readJsonFile(file, asText.transform((text): unknown => text).pipe(schema), USE_REFERENCE_CONVERTER);
  const rope = config.rope_scaling ?? config.rope_parameters;
  const usualHeadSize = config.model_type === "qwen3" ? 128 : config.hidden_size / config.num_attention_heads;
  const headSize = config.head_dim ?? usualHeadSize;
  const scalar = assumedQueryScalar(config.num_hidden_layers, config.hidden_size, config.num_attention_heads, headSize);
  if (config.model_type === "gemma3_text" && settings.query_pre_attn_scalar !== scalar)
    throw cannotConvert(file, `docot does not handle query_pre_attn_scalar = ${settings.query_pre_attn_scalar}`);
  const sliding = isSliding(config.model_type) ? readSliding(file, config.model_type, config) : undefined;
  return {
    ...config,
    architecture: MODEL_TYPES[config.model_type].architecture,
    contextLength: contextLength(config),
    ropeScaling: llama3Scaling(rope),
    num_key_value_heads: config.num_key_value_heads ?? config.num_attention_heads,
    head_dim: headSize,
    sliding,
    rope_theta: sliding?.theta ?? rope?.rope_theta ?? config.rope_parameters?.rope_theta ?? config.rope_theta ?? 10000,
  };
}

export type ModelConfig = ReturnType<typeof readConfig>;
