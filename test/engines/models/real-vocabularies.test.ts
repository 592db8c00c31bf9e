import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openVocabulary } from "../../../src/engines/llama/vocabulary.js";
import { convertFamily } from "../../support/checkpoint-converted.js";
import { FAMILIES } from "../../support/checkpoint-families.js";
import { realVocabulary } from "../../support/checkpoint-vocabularies.js";
import { useLlamaSource } from "../../support/llama-source.js";

const llamaSource = useLlamaSource(
  ["llama-*", "qwen2.*", "phi-3.gguf", "gemma-4.gguf"].map((name) => `models/ggml-vocab-${name}`),
);

const NARROW = { hidden_size: 8, head_dim: 8, num_attention_heads: 1, num_key_value_heads: 1 };

test.for([
  ["llama-2-7b", "tokenizer.json"],
  ["llama-2-7b", "tokenizer.model"],
  ["llama-3", "tokenizer.model"],
  ["qwen2.5", "tokenizer.model"],
])(
  "%s's real vocabulary gives the original tokens, with no %s",
  { timeout: 180_000 },
  async ([family, leftOut], { skip }) => {
    const name = FAMILIES[family].vocabulary;
    const real = await realVocabulary(llamaSource(skip), name);
    function edit(files) {
      Object.assign(files["config.json"], NARROW);
      delete files[leftOut];
      files["tokenizer_config.json"].chat_template = undefined;
    }
    const { vocabulary } = await convertFamily(family, { vocabularies: { [name]: real }, edit });
    expect(real.cases.length).toBeGreaterThan(40);
    expect(real.cases.map(({ text }) => ({ text, ids: vocabulary.tokenizeText(text, false) }))).toEqual(real.cases);
  },
);

test.for([
  ["llama-spm", ["</s>"], ["<s>"]],
  ["llama-bpe", ["<|eot_id|>", "<|end_of_text|>"], ["<|end_header_id|>"]],
  ["qwen2", ["<|im_end|>", "<|endoftext|>"], ["<|im_start|>"]],
  ["phi-3", ["<|end|>", "<|endoftext|>"], ["<|assistant|>"]],
  ["gemma-4", ["<turn|>", "<eos>"], ["<channel|>"]],
])("in the real vocabulary %s, %j end a reply and %j do not", ([name, ends, others], { skip }) => {
  const { vocabulary, close } = openVocabulary(join(llamaSource(skip), `models/ggml-vocab-${name}.gguf`));
  onTestFinished(close);
  const isEnd = (text) => vocabulary.tokenizeText(text, true).map((token) => vocabulary.isEnd(token));
  expect([...ends, ...others].map(isEnd)).toEqual([...ends.map(() => [true]), ...others.map(() => [false])]);
});
