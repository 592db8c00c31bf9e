// The small files of Llama 3 and Qwen checkpoints. They are modelled on the hub's, and are not copies of them.
import { byteLevelJson, decoderOf } from "./checkpoint-files.js";

const LLAMA = { model_type: "llama", architectures: ["LlamaForCausalLM"], rope_theta: 500000, attention_bias: false };
const QWEN_2 = { model_type: "qwen2", architectures: ["Qwen2ForCausalLM"], rope_theta: 1e6, rms_norm_eps: 1e-6 };
const QWEN_3 = { ...QWEN_2, model_type: "qwen3", architectures: ["Qwen3ForCausalLM"], head_dim: 128 };
const scaled = (factor, head_dim) => ({
  head_dim,
  max_position_embeddings: 131072,
  rope_scaling: {
    rope_type: "llama3",
    factor,
    low_freq_factor: 1,
    high_freq_factor: 4,
    original_max_position_embeddings: 8192,
  },
});
const THINK = ["<think>", "</think>"];
const each = (turn) => `{% for m in messages %}${turn}{% endfor %}`;

function llama3(vocabulary, config) {
  const names = ["begin_of_text", "end_of_text", "start_header_id", "end_header_id", "eom_id", "eot_id"];
  const tokenizer = byteLevelJson(
    vocabulary,
    "llama",
    names.map((name) => `<|${name}|>`),
  );
  const first = vocabulary.tokens.length;
  const ids = { bos_token_id: first, eos_token_id: [first + 1, first + 4, first + 5] };
  const header = (role) => `<|start_header_id|>${role}<|end_header_id|>\n\n`;
  return {
    "config.json": { ...LLAMA, ...config, ...ids, vocab_size: first + names.length },
    "generation_config.json": ids,
    "tokenizer.json": tokenizer,
    "tokenizer_config.json": {
      tokenizer_class: "PreTrainedTokenizerFast",
      bos_token: "<|begin_of_text|>",
      eos_token: "<|eot_id|>",
      clean_up_tokenization_spaces: true,
      added_tokens_decoder: decoderOf(tokenizer.added_tokens),
      chat_template: `{{ bos_token }}${each(`${header("user")}{{ m.content }}<|eot_id|>`)}${header("assistant")}`,
    },
  };
}

function qwen(vocabulary, config, more = []) {
  const plain = ["<tool_call>", "<|fim_prefix|>", ...more];
  const tokenizer = byteLevelJson(vocabulary, "qwen", ["<|endoftext|>", "<|im_start|>", "<|im_end|>"], plain);
  const first = vocabulary.tokens.length;
  const window = { sliding_window: 512, use_sliding_window: false };
  return {
    "config.json": { ...config, ...window, vocab_size: first + 37, bos_token_id: first, eos_token_id: first + 2 },
    "generation_config.json": { eos_token_id: [first + 2, first] },
    "tokenizer.json": tokenizer,
    "tokenizer_config.json": {
      tokenizer_class: "Qwen2Tokenizer",
      add_bos_token: false,
      bos_token: null,
      unk_token: null,
      eos_token: "<|im_end|>",
      pad_token: "<|endoftext|>",
      added_tokens_decoder: decoderOf(tokenizer.added_tokens),
      chat_template: `${each("<|im_start|>user\n{{ m.content }}<|im_end|>\n")}<|im_start|>assistant\n`,
    },
  };
}

/** Only tokenizer_config.json asks for the BOS, and config.json names the wrong one. */
function distilled(vocabulary, config, style) {
  const [eos, bos] = ["<｜end▁of▁sentence｜>", "<｜begin▁of▁sentence｜>"];
  const tokenizer = byteLevelJson(vocabulary, style, [eos, bos], ["<｜User｜>", "<｜Assistant｜>", ...THINK]);
  const first = vocabulary.tokens.length;
  const asObject = (content) => ({ __type: "AddedToken", content, normalized: true });
  return {
    "config.json": { ...config, vocab_size: first + 37, bos_token_id: first, eos_token_id: first },
    "tokenizer.json": { ...tokenizer, post_processor: tokenizer.decoder },
    "tokenizer_config.json": {
      tokenizer_class: "LlamaTokenizerFast",
      legacy: true,
      add_bos_token: true,
      bos_token: asObject(bos),
      eos_token: asObject(eos),
      pad_token: asObject(eos),
      unk_token: null,
      chat_template: `{{ bos_token }}${each("<｜User｜>{{ m.content }}")}<｜Assistant｜><think>{{ '\n' }}`,
    },
  };
}

/** Llama 3's vocabulary with no BOS. */
function smolLm3(vocabulary) {
  const tokenizer = byteLevelJson(vocabulary, "llama", ["<|begin_of_text|>", "<|im_start|>", "<|im_end|>"], THINK);
  const first = vocabulary.tokens.length;
  return {
    "config.json": {
      ...{ model_type: "smollm3", architectures: ["SmolLM3ForCausalLM"], rope_theta: 5e6, ...tied },
      ...{ num_hidden_layers: 5, no_rope_layers: [1, 1, 1, 0, 1], no_rope_layer_interval: 4 },
      ...{ vocab_size: first + 5, bos_token_id: first, eos_token_id: first + 2, pad_token_id: first + 2 },
    },
    "tokenizer.json": { ...tokenizer, post_processor: tokenizer.decoder },
    "tokenizer_config.json": {
      tokenizer_class: "PreTrainedTokenizerFast",
      bos_token: null,
      eos_token: "<|im_end|>",
      pad_token: "<|im_end|>",
      added_tokens_decoder: decoderOf(tokenizer.added_tokens),
    },
    "chat_template.jinja": `${each("<|im_start|>user\n{{ m.content }}<|im_end|>\n")}<|im_start|>assistant\n`,
  };
}

const tied = { tie_word_embeddings: true };

export const BYTE_LEVEL_FAMILIES = {
  "llama-3": { vocabulary: "llama-bpe", files: (v) => llama3(v, { rope_scaling: null }) },
  "llama-3.1": { vocabulary: "llama-bpe", files: (v) => llama3(v, scaled(8, 128)) },
  "llama-3.2": { vocabulary: "llama-bpe", files: (v) => llama3(v, { ...scaled(32, 64), ...tied }) },
  smollm3: { vocabulary: "llama-bpe", files: smolLm3 },
  "qwen2.5": { vocabulary: "qwen2", files: (v) => qwen(v, { ...QWEN_2, ...tied }) },
  qwen3: { vocabulary: "qwen2", files: (v) => qwen(v, QWEN_3, THINK) },
  "r1-qwen": { vocabulary: "qwen2", files: (v) => distilled(v, { ...QWEN_2, use_mrope: false }, "qwen") },
  "r1-llama": { vocabulary: "llama-bpe", files: (v) => distilled(v, { ...LLAMA, ...scaled(8, 128) }, "llama") },
};
