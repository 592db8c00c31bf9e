import { randomFor } from "../../src/base/random.js";
import { byteAlphabet, writeFiles } from "./checkpoint-files.js";
import { writeTensors } from "./checkpoint-tensors.js";
import { CHATML } from "./scripted.js";

function tokenizer() {
  const merges = [
    ["Ġ", "t"],
    ["h", "e"],
    ["Ġt", "he"],
    ["Ġ", "."],
    ["2", "3"],
    ["Ġ", "4"],
    ["Ċ", "Ċ"],
  ];
  const pieces = [...byteAlphabet(), ...merges.map((pair) => pair.join(""))];
  const byteLevel = { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true };
  return {
    added_tokens: ["<s>", "<|im_start|>", "<|im_end|>"].map((content, index) => ({
      id: pieces.length + index,
      content,
      special: true,
      normalized: false,
    })),
    normalizer: null,
    pre_tokenizer: { type: "Sequence", pretokenizers: [{ type: "Digits", individual_digits: true }, byteLevel] },
    post_processor: null,
    decoder: byteLevel,
    model: { type: "BPE", vocab: Object.fromEntries(pieces.map((piece, id) => [piece, id])), merges },
  };
}

export const TOKEN = { bos: 263, start: 264, end: 265 };

function weights({ vocab_size, hidden_size: width, intermediate_size: inner, num_hidden_layers }) {
  const shapes = { "model.embed_tokens": [vocab_size, width], "model.norm": [width], lm_head: [vocab_size, width] };
  const layer = {
    input_layernorm: [width],
    post_attention_layernorm: [width],
    "self_attn.q_proj": [width, width],
    "self_attn.k_proj": [width / 2, width],
    "self_attn.v_proj": [width / 2, width],
    "self_attn.o_proj": [width, width],
    "mlp.gate_proj": [inner, width],
    "mlp.up_proj": [inner, width],
    "mlp.down_proj": [width, inner],
  };
  for (let index = 0; index < num_hidden_layers; index++) {
    for (const [name, shape] of Object.entries(layer)) shapes[`model.layers.${index}.${name}`] = shape;
  }
  return Object.fromEntries(
    Object.entries(shapes).map(([name, shape]) => {
      const random = randomFor(0, "checkpoint", name, "weights");
      // Multiples of 1/256 under one half are exact in all three source types.
      const value = () => (shape.length === 1 ? 1 : (random.below(255) - 127) / 256);
      return [`${name}.weight`, { shape, values: Float32Array.from({ length: shape[0] * (shape[1] ?? 1) }, value) }];
    }),
  );
}

/** Writes a small Llama checkpoint with random weights. `edit` may change any part of it first. */
export function writeCheckpoint(
  folder,
  { dtype = "BF16", shards = 1, width = 128, tokens = 266, layers = 4, edit = (_parts) => {} } = {},
) {
  const config = {
    model_type: "llama",
    architectures: ["LlamaForCausalLM"],
    vocab_size: tokens,
    hidden_size: width,
    intermediate_size: 256,
    num_hidden_layers: layers,
    num_attention_heads: 4,
    num_key_value_heads: 2,
    max_position_embeddings: 2048,
    rms_norm_eps: 1e-5,
  };
  const settings = { bos_token: "<s>", eos_token: { content: "<|im_end|>" }, chat_template: CHATML.source };
  const parts = { config, settings, tokenizer: tokenizer(), tensors: weights(config), files: {} };
  edit(parts);

  writeTensors(folder, parts.tensors, { dtype, shards });
  writeFiles(folder, {
    "config.json": parts.config,
    "tokenizer.json": parts.tokenizer,
    "tokenizer_config.json": parts.settings,
    ...parts.files,
  });
  return parts;
}
