import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { convertFamily, shareRuntime } from "../support/checkpoint-converted.js";
import { FAMILIES } from "../support/checkpoint-families.js";
import { cloneLlamaCpp, realVocabulary } from "../support/checkpoint-vocabularies.js";

const hasGit = spawnSync("git", ["--version"]).status === 0;
const source = mkdtempSync(join(tmpdir(), "docot-test-"));

shareRuntime();
beforeAll(() => {
  if (hasGit) cloneLlamaCpp(source, ["models/ggml-vocab-llama-*", "models/ggml-vocab-qwen2.*"]);
}, 120_000);
afterAll(() => rmSync(source, { recursive: true, force: true }));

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
    skip(!hasGit, "git is needed to unpack llama.cpp's vocabularies");
    const name = FAMILIES[family].vocabulary;
    const real = await realVocabulary(source, name);
    function edit(files) {
      Object.assign(files["config.json"], NARROW);
      delete files[leftOut];
      files["tokenizer_config.json"].chat_template = undefined;
    }
    const { model } = await convertFamily(family, { vocabularies: { [name]: real }, edit });
    expect(real.cases.length).toBeGreaterThan(40);
    expect(real.cases.map(({ text }) => ({ text, ids: model.tokenize(text) }))).toEqual(real.cases);
  },
);
