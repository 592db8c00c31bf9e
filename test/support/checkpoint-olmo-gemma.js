// The small files of OLMo and Gemma 3 checkpoints. They are modelled on the hub's, and are not copies of them.
import { added, byteLevelJson, decoderOf, PIECE, sentencePieceJson, sentencePieceModel } from "./checkpoint-files.js";

const OLMO_2 = { model_type: "olmo2", architectures: ["Olmo2ForCausalLM"], rope_theta: 500000, rope_scaling: null };
const OLMO_3 = {
  ...OLMO_2,
  model_type: "olmo3",
  architectures: ["Olmo3ForCausalLM"],
  num_hidden_layers: 4,
  sliding_window: 16,
  layer_types: ["sliding_attention", "sliding_attention", "sliding_attention", "full_attention"],
  max_position_embeddings: 2048,
  rope_scaling: {
    rope_type: "yarn",
    factor: 8,
    original_max_position_embeddings: 256,
    attention_factor: 0.1 * Math.log(8) + 1,
    beta_fast: 32,
    beta_slow: 1,
  },
};

function olmo(vocabulary, config) {
  const end = "<|endoftext|>";
  const tokenizer = byteLevelJson(vocabulary, "llama", [end, "<|im_start|>", "<|pad|>"], ["|||PHONE_NUMBER|||"]);
  Object.assign(tokenizer.pre_tokenizer.pretokenizers[0], { behavior: "Removed", invert: true });
  const first = vocabulary.tokens.length;
  return {
    "config.json": { ...config, vocab_size: first + 37, eos_token_id: first, pad_token_id: first + 2 },
    "tokenizer.json": { ...tokenizer, post_processor: null, model: { ...tokenizer.model, ignore_merges: false } },
    "tokenizer_config.json": {
      tokenizer_class: "PreTrainedTokenizerFast",
      bos_token: end,
      eos_token: end,
      pad_token: "<|pad|>",
      clean_up_tokenization_spaces: false,
      added_tokens_decoder: decoderOf(tokenizer.added_tokens),
      chat_template: "{{ bos_token }}{% for m in messages %}<|user|>\n{{ m.content }}\n{% endfor %}<|assistant|>\n",
    },
  };
}

const GEMMA = {
  model_type: "gemma3_text",
  architectures: ["Gemma3ForCausalLM"],
  hidden_act: undefined,
  hidden_activation: "gelu_pytorch_tanh",
  num_hidden_layers: 6,
  head_dim: 32,
  query_pre_attn_scalar: 32,
  rms_norm_eps: 1e-6,
  rope_theta: 1e6,
  rope_local_base_freq: 10000,
  sliding_window: 16,
  sliding_window_pattern: 6,
  attn_logit_softcapping: null,
  final_logit_softcapping: null,
  tie_word_embeddings: true,
};

/** No space is put before a text, line breaks are added tokens, and the token for images has no embedding. */
function gemma(vocabulary, config) {
  const more = ["<start_of_turn>", "<end_of_turn>", "\n", "\n\n"];
  const pieces = [...vocabulary.pieces, ...more.map((text) => ({ text, score: 0, type: PIECE.userDefined }))];
  const tokenizer = sentencePieceJson(pieces);
  for (const token of tokenizer.added_tokens) token.special ||= token.content.endsWith("_of_turn>");
  tokenizer.added_tokens.push(added(pieces.length, "<image_soft_token>"));
  const ids = { bos_token_id: 1, eos_token_id: [2, vocabulary.pieces.length + 1] };
  const turn = "<start_of_turn>user\n{{ m.content }}<end_of_turn>\n";
  return {
    "config.json": { ...config, ...ids, vocab_size: pieces.length },
    "generation_config.json": ids,
    "tokenizer.model": sentencePieceModel(pieces, { addsSpace: 0 }),
    "tokenizer.json": {
      ...tokenizer,
      normalizer: tokenizer.normalizer.normalizers[1],
      pre_tokenizer: { type: "Split", pattern: { String: " " }, behavior: "MergedWithPrevious", invert: false },
    },
    "tokenizer_config.json": {
      tokenizer_class: "GemmaTokenizer",
      add_bos_token: true,
      bos_token: "<s>",
      eos_token: "</s>",
      unk_token: "<unk>",
      added_tokens_decoder: decoderOf(tokenizer.added_tokens),
      chat_template: `{{ bos_token }}{% for m in messages %}${turn}{% endfor %}<start_of_turn>model\n`,
    },
  };
}

const stretched = { ...GEMMA, rope_scaling: { rope_type: "linear", factor: 8 } };

export const OLMO_AND_GEMMA_FAMILIES = {
  "olmo-2": { vocabulary: "llama-bpe", files: (v) => olmo(v, OLMO_2) },
  "olmo-3": { vocabulary: "llama-bpe", files: (v) => olmo(v, OLMO_3) },
  "gemma-3-1b": { vocabulary: "llama-spm", files: (v) => gemma(v, GEMMA) },
  "gemma-3-4b": { vocabulary: "llama-spm", files: (v) => gemma(v, stretched) },
};
