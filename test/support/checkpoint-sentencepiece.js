// The small files of Llama 2 and Mistral checkpoints. They are modelled on the hub's, and are not copies of them.
import { added, decoderOf, sentencePieceJson, sentencePieceModel } from "./checkpoint-files.js";

const LLAMA_2 = { model_type: "llama", architectures: ["LlamaForCausalLM"], pretraining_tp: 1, rope_scaling: null };
const MISTRAL = {
  model_type: "mistral",
  architectures: ["MistralForCausalLM"],
  max_position_embeddings: 32768,
  rope_theta: 10000,
  sliding_window: 4096,
};
const TEMPLATES = {
  llama2: "{% for m in messages %}{{ bos_token + '[INST] ' + m.content.strip() + ' [/INST]' }}{% endfor %}",
  zephyr: "{% for m in messages %}\n{{ '<|user|>\n' + m.content + eos_token }}\n{{ '<|assistant|>' }}\n{% endfor %}",
  mistral: "{{ bos_token }}{% for m in messages %}{{ '[INST] ' + m.content + '[/INST]' }}{% endfor %}",
  chatml: "{% for m in messages %}<|im_start|>user\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n",
};
const NAMES = { tokenizer_class: "LlamaTokenizer", bos_token: "<s>", eos_token: "</s>", unk_token: "<unk>" };

function files({ pieces, model }, config, scheme, settings) {
  const tokenizer = sentencePieceJson(pieces, scheme);
  return {
    "config.json": { ...config, vocab_size: pieces.length, bos_token_id: 1, eos_token_id: 2 },
    "tokenizer.model": model ?? sentencePieceModel(pieces),
    "tokenizer.json": tokenizer,
    "tokenizer_config.json": { ...NAMES, added_tokens_decoder: decoderOf(tokenizer.added_tokens), ...settings },
  };
}

function llama2(vocabulary, config = {}) {
  const asObject = (content) => ({ __type: "AddedToken", content, normalized: false });
  return {
    ...files(vocabulary, { ...LLAMA_2, ...config }, undefined, {
      bos_token: asObject("<s>"),
      eos_token: asObject("</s>"),
      pad_token: null,
      add_bos_token: true,
      legacy: false,
      added_tokens_decoder: undefined,
      chat_template: TEMPLATES.llama2,
    }),
    "added_tokens.json": { "<pad>": vocabulary.pieces.length },
    "generation_config.json": { bos_token_id: 1, eos_token_id: 2 },
  };
}

const zephyr = (vocabulary, scheme = undefined) => ({
  ...files(vocabulary, MISTRAL, scheme, { legacy: !scheme, pad_token: "</s>", chat_template: TEMPLATES.zephyr }),
  "added_tokens.json": { "</s>": 2, "<s>": 1, "<unk>": 0 },
});

/** A fine-tune that added chat markers, padded the embedding, and kept only the slow tokenizer's files. */
function withChatMarkers(vocabulary) {
  const size = vocabulary.pieces.length;
  const markers = [
    added(size, "<|im_end|>"),
    added(size + 1, "<|im_start|>", false),
    added(size + 2, "<think>", false),
  ];
  const base = zephyr(vocabulary);
  const settings = base["tokenizer_config.json"];
  return {
    ...base,
    "config.json": { ...base["config.json"], vocab_size: size + 32, eos_token_id: size },
    "tokenizer.json": undefined,
    "added_tokens.json": Object.fromEntries(markers.map(({ id, content }) => [content, id])),
    "tokenizer_config.json": {
      ...settings,
      eos_token: "<|im_end|>",
      added_tokens_decoder: { ...settings.added_tokens_decoder, ...decoderOf(markers) },
      chat_template: TEMPLATES.chatml,
    },
  };
}

const modern = { legacy: false, add_bos_token: true };
const v3Config = { ...MISTRAL, sliding_window: null, rope_theta: 1e6 };

export const SENTENCEPIECE_FAMILIES = {
  "llama-2-7b": { vocabulary: "llama-spm", dtype: "F16", files: (v) => llama2(v, { num_key_value_heads: 4 }) },
  "llama-2-70b": { vocabulary: "llama-spm", dtype: "F16", files: llama2 },
  "llama-2-json-only": { vocabulary: "llama-spm", files: (v) => ({ ...llama2(v), "tokenizer.model": undefined }) },
  "mistral-v0.1": { vocabulary: "mistral-v1", files: (v) => files(v, MISTRAL, "first", modern) },
  zephyr: { vocabulary: "mistral-v1", files: zephyr },
  "zephyr-not-legacy": { vocabulary: "mistral-v1", files: (v) => zephyr(v, "first") },
  "mistral-model-only": { vocabulary: "mistral-v1", files: withChatMarkers },
  "mistral-v0.3": {
    vocabulary: "mistral-v3",
    files: (v) => ({
      ...files(v, v3Config, "first", { ...modern, chat_template: TEMPLATES.mistral }),
      "consolidated.safetensors": "The same weights under other names",
    }),
  },
};
