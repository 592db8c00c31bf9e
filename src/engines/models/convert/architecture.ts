import type { ModelConfig } from "./config.js";
import { type Metadata, real, text, whole } from "./gguf-writer.js";
import { cannotConvert } from "./refusal.js";

export interface TensorRole {
  source: string;
  target: string;
  shape: number[];
  /** Whether the rows of each head are reordered for llama.cpp's rotary embedding. */
  interleaved?: boolean;
}

function weight(source: string, target: string, shape: number[], interleaved = false): TensorRole {
  return { source: `${source}.weight`, target: `${target}.weight`, shape, interleaved };
}

function layerRoles(config: ModelConfig): TensorRole[] {
  const { architecture, hidden_size: width, intermediate_size: inner, head_dim: head } = config;
  const queries = config.num_attention_heads * head;
  const keys = config.num_key_value_heads * head;
  const particular = {
    llama: [],
    qwen2: Object.entries({ q: queries, k: keys, v: keys }).map(([part, rows]) => ({
      source: `self_attn.${part}_proj.bias`,
      target: `attn_${part}.bias`,
      shape: [rows],
    })),
    qwen3: ["q", "k"].map((part) => weight(`self_attn.${part}_norm`, `attn_${part}_norm`, [head])),
  };
  return [
    weight("input_layernorm", "attn_norm", [width]),
    weight("self_attn.q_proj", "attn_q", [queries, width], architecture === "llama"),
    weight("self_attn.k_proj", "attn_k", [keys, width], architecture === "llama"),
    weight("self_attn.v_proj", "attn_v", [keys, width]),
    weight("self_attn.o_proj", "attn_output", [width, queries]),
    ...particular[architecture],
    weight("post_attention_layernorm", "ffn_norm", [width]),
    weight("mlp.gate_proj", "ffn_gate", [inner, width]),
    weight("mlp.up_proj", "ffn_up", [inner, width]),
    weight("mlp.down_proj", "ffn_down", [width, inner]),
  ];
}

/** In the GGUF's order. */
export function expectedTensors(config: ModelConfig, hasOutput: boolean): TensorRole[] {
  const embedding = [config.vocab_size, config.hidden_size];
  const layers = Array.from({ length: config.num_hidden_layers }, (_, index) =>
    layerRoles(config).map((role) => ({
      ...role,
      source: `model.layers.${index}.${role.source}`,
      target: `blk.${index}.${role.target}`,
    })),
  );
  return [
    weight("model.embed_tokens", "token_embd", embedding),
    ...layers.flat(),
    weight("model.norm", "output_norm", [config.hidden_size]),
    ...(hasOutput ? [weight("lm_head", "output", embedding)] : []),
  ];
}

/** The part that each of a checkpoint's tensors plays. One that is missing or unknown is refused. */
export function tensorRoles(folder: string, names: string[], config: ModelConfig): TensorRole[] {
  const roles = expectedTensors(config, !config.tie_word_embeddings || names.includes("lm_head.weight"));
  const expected = roles.map(({ source }) => source);
  const missing = expected.find((name) => !names.includes(name));
  if (missing) throw cannotConvert(folder, `the tensor ${missing} is missing`);
  // Old checkpoints store the rotary frequencies, which follow from the config.
  const unknown = names.find((name) => !expected.includes(name) && !name.endsWith(".rotary_emb.inv_freq"));
  if (unknown) throw cannotConvert(folder, `docot does not know the tensor ${unknown}`);
  return roles;
}

export function architectureMetadata(config: ModelConfig): Metadata {
  const settings = {
    block_count: whole(config.num_hidden_layers),
    context_length: whole(config.contextLength),
    embedding_length: whole(config.hidden_size),
    feed_forward_length: whole(config.intermediate_size),
    "attention.head_count": whole(config.num_attention_heads),
    "attention.head_count_kv": whole(config.num_key_value_heads),
    "attention.key_length": whole(config.head_dim),
    "attention.value_length": whole(config.head_dim),
    "attention.layer_norm_rms_epsilon": real(config.rms_norm_eps),
    "rope.dimension_count": whole(config.head_dim),
    "rope.freq_base": real(config.rope_theta),
    vocab_size: whole(config.vocab_size),
  };
  return {
    "general.architecture": text(config.architecture),
    ...Object.fromEntries(Object.entries(settings).map(([key, value]) => [`${config.architecture}.${key}`, value])),
  };
}
