import { expect, test } from "vitest";
import { convertFamily } from "../../support/checkpoint-converted.js";
import { FAMILIES } from "../../support/checkpoint-families.js";
import { realVocabulary } from "../../support/checkpoint-vocabularies.js";
import { useLlamaSource } from "../../support/llama-source.js";

const llamaSource = useLlamaSource(["models/ggml-vocab-llama-*", "models/ggml-vocab-qwen2.*"]);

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
