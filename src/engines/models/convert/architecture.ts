import { interleavesHeads, type ModelConfig, textTensorName, unwrapped } from "./config.js";
import { type Metadata, real, text, whole } from "./gguf-writer.js";
import { cannotConvert } from "./refusal.js";
import { slidingMetadata } from "./sliding.js";

export interface TensorRole {
  source: string;
  target: string;
  shape: number[];
  /** Whether the rows of each head are reordered for llama.cpp's rotary embedding. */
  interleaved?: boolean;
  /** Added to every value. Gemma keeps the weights of its norms less 1. */
  shift?: number;
}

function weight(source: string, target: string, shape: number[], interleaved = false): TensorRole {
  return { source: `${source}.weight`, target: `${target}.weight`, shape, interleaved };
}

function layerRoles(config: ModelConfig): TensorRole[] {
  const { architecture, hidden_size: width, intermediate_size: inner, head_dim: head } = config;
  const queries = config.num_attention_heads * head;
  const keys = config.num_key_value_heads * head;
  const norm = (source: string, target: string) => [weight(`${source}_layernorm`, `${target}_norm`, [width])];
  const headNorms = (q: number, k: number) => [
    weight("self_attn.q_norm", "attn_q_norm", [q]),
    weight("self_attn.k_norm", "attn_k_norm", [k]),
  ];
  const normsAfter = [...norm("post_attention", "post_attention"), ...norm("post_feedforward", "post_ffw")];
  const particular = {
    llama: [],
    smollm3: [],
    qwen2: Object.entries({ q: queries, k: keys, v: keys }).map(([part, rows]) => ({
      source: `self_attn.${part}_proj.bias`,
      target: `attn_${part}.bias`,
      shape: [rows],
    })),
    qwen3: headNorms(head, head),
    olmo2: [...headNorms(queries, keys), ...normsAfter],
    gemma3: [...headNorms(head, head), ...normsAfter],
  };
  // OLMo has no norms before its blocks.
  const normBefore = architecture === "olmo2" ? () => [] : norm;
  return [
    ...normBefore("input", "attn"),
    weight("self_attn.q_proj", "attn_q", [queries, width], interleavesHeads(architecture)),
    weight("self_attn.k_proj", "attn_k", [keys, width], interleavesHeads(architecture)),
    weight("self_attn.v_proj", "attn_v", [keys, width]),
    weight("self_attn.o_proj", "attn_output", [width, queries]),
    ...particular[architecture],
    ...normBefore(architecture === "gemma3" ? "pre_feedforward" : "post_attention", "ffn"),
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
  ].map((role) => (config.architecture === "gemma3" && role.shape.length === 1 ? { ...role, shift: 1 } : role));
}

/** The part that each of a checkpoint's tensors plays. One that is missing or unknown is refused. */
export function tensorRoles(folder: string, stored: string[], config: ModelConfig): TensorRole[] {
  const inText = (name: string) =>
    config.architecture === "gemma3" ? textTensorName(unwrapped(name)) : unwrapped(name);
  const names = stored.flatMap((name) => inText(name) ?? []);
  const roles = expectedTensors(config, !config.tie_word_embeddings || names.includes("lm_head.weight"));
  const expected = roles.map(({ source }) => source);
  const missing = expected.find((name) => !names.includes(name));
  if (missing) throw cannotConvert(folder, `the tensor ${missing} is missing`);
  // Old checkpoints store the rotary frequencies, which follow from the config.
  const unknown = names.find((name) => !expected.includes(name) && !name.endsWith(".rotary_emb.inv_freq"));
  if (unknown) throw cannotConvert(folder, `docot does not know the tensor ${unknown}`);
  const storedAs = new Map(stored.map((name) => [inText(name), name]));
  return roles.map((role) => ({ ...role, source: storedAs.get(role.source) as string }));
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
    ...(config.sliding && slidingMetadata(config.sliding)),
  };
  return {
    "general.architecture": text(config.architecture),
    ...Object.fromEntries(Object.entries(settings).map(([key, value]) => [`${config.architecture}.${key}`, value])),
  };
}
