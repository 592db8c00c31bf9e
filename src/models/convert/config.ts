import { join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../../json-file.js";
import { cannotConvert, USE_REFERENCE_CONVERTER } from "./refusal.js";

const size = z.int().positive();
const rope = z.looseObject({ rope_theta: z.number().optional() }).nullish();
export const tokenIds = z.union([z.int(), z.array(z.int())]).nullish();

const schema = z.object({
  vocab_size: size,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size,
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.nullish(),
  max_position_embeddings: size,
  rms_norm_eps: z.number().positive(),
  rope_theta: z.number().positive().nullish(),
  // transformers 5 keeps the base frequency here.
  rope_parameters: rope,
  tie_word_embeddings: z.boolean().default(false),
  bos_token_id: z.int().nullish(),
  eos_token_id: tokenIds,
});

function isPlainRope(value: unknown): boolean {
  const { rope_type = "default", rope_theta, ...rest } = value as Record<string, unknown>;
  return rope_type === "default" && Object.keys(rest).length === 0;
}

/** Settings that change what the model computes, with the values that the conversion gets right. */
const HANDLED: Record<string, (value: unknown) => boolean> = {
  model_type: (value) => value === "llama",
  architectures: (value) => String(value) === "LlamaForCausalLM",
  hidden_act: (value) => value === "silu",
  attention_bias: (value) => value === false,
  mlp_bias: (value) => value === false,
  rope_interleaved: (value) => value === false,
  partial_rotary_factor: (value) => value === 1,
  rope_scaling: isPlainRope,
  rope_parameters: isPlainRope,
  sliding_window: () => false,
  quantization_config: () => false,
  auto_map: () => false,
};

export function readConfig(folder: string) {
  const file = join(folder, "config.json");
  const settings = readJsonFile(file, z.looseObject({ model_type: z.string() }), USE_REFERENCE_CONVERTER);
  for (const [key, isHandled] of Object.entries(HANDLED)) {
    const value = settings[key] ?? undefined;
    if (value !== undefined && !isHandled(value))
      throw cannotConvert(file, `docot does not handle ${key} = ${JSON.stringify(value)}`);
  }
  const config = readJsonFile(file, schema, USE_REFERENCE_CONVERTER);
  return {
    ...config,
    num_key_value_heads: config.num_key_value_heads ?? config.num_attention_heads,
    head_dim: config.head_dim ?? config.hidden_size / config.num_attention_heads,
    rope_theta: config.rope_parameters?.rope_theta ?? config.rope_theta ?? 10000,
  };
}

export type LlamaConfig = ReturnType<typeof readConfig>;
