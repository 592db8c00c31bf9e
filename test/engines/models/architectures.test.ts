import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfig } from "../../../src/engines/models/convert/config.js";
import { convertCheckpoint } from "../../../src/engines/models/convert/convert.js";
import { convertFamily } from "../../support/checkpoint-converted.js";
import { familyFiles } from "../../support/checkpoint-families.js";
import { writeFiles } from "../../support/checkpoint-files.js";
import { forward } from "../../support/checkpoint-forward.js";
import { lastLogits, relativeError } from "../../support/checkpoint-logits.js";
import { writeTensors } from "../../support/checkpoint-tensors.js";
import { TINY_VOCABULARIES } from "../../support/checkpoint-vocabularies.js";
import { temporaryFolder } from "../../support/folders.js";

const TOKENS = Array.from({ length: 24 }, (_, index) => (5 + index * 37) % 256);

/** The real settings scale only frequencies that are too slow to matter in a short prompt. */
function shortenOriginalContext({ "config.json": config }) {
  if (config.rope_scaling) Object.assign(config.rope_scaling, { original_max_position_embeddings: 32 });
}

function asTransformers5(files) {
  shortenOriginalContext(files);
  const { rope_scaling, rope_theta, ...rest } = files["config.json"];
  files["config.json"] = { ...rest, rope_parameters: { ...rope_scaling, rope_theta } };
}

test.each([
  ["llama-2-7b", undefined],
  ["llama-2-70b", undefined],
  ["zephyr", undefined],
  ["mistral-v0.3", undefined],
  ["llama-3", undefined],
  ["llama-3.1", shortenOriginalContext],
  ["llama-3.2", asTransformers5],
  ["smollm3", undefined],
  ["qwen2.5", undefined],
  ["qwen3", undefined],
  ["olmo-2", undefined],
  ["olmo-3", undefined],
  ["gemma-3-4b", undefined],
])("%s: llama.cpp gives the logits of a plain forward pass", async (name, edit) => {
  const { config, tensors, path } = await convertFamily(name, { edit });
  expect(relativeError(lastLogits(path, TOKENS), forward(config, tensors, TOKENS))).toBeLessThan(0.02);
});

function configOf(name, changes) {
  const folder = temporaryFolder();
  writeFiles(folder, { "config.json": { ...familyFiles(name, TINY_VOCABULARIES)["config.json"], ...changes } });
  return readConfig(folder);
}

test.each([
  ["zephyr", {}, 4096],
  ["zephyr", { sliding_window: undefined }, 4096],
  ["mistral-v0.3", {}, 32768],
  ["qwen2.5", {}, 4096],
  ["qwen2.5", { use_sliding_window: true }, 512],
])("%s with %o: the context ends where a window would start to slide", (name, changes, length) => {
  expect(configOf(name, changes).contextLength).toBe(length);
});

test.each([
  ["qwen3", { rope_scaling: { rope_type: "yarn", factor: 4, original_max_position_embeddings: 32768 } }],
  ["qwen3", { model_type: "qwen3_moe" }],
  ["qwen3", { attention_bias: true }],
  ["qwen3", { quantization_config: { quant_method: "fp8" } }],
  ["qwen2.5", { architectures: ["Qwen2ForSequenceClassification"] }],
  ["smollm3", { no_rope_layers: [1, 0, 1, 0, 1] }],
  ["smollm3", { no_rope_layer_interval: 2, no_rope_layers: undefined }],
  ["llama-3.1", { rope_scaling: { rope_type: "llama3", factor: 8 } }],
  ["llama-2-7b", { rope_parameters: { rope_type: "dynamic", factor: 2 } }],
])("%s with %o is refused", (name, changes) => {
  expect(() => configOf(name, changes)).toThrow(`does not handle ${Object.keys(changes)[0]}`);
});

test("SmolLM3's embeddings are tied if its config does not say, as transformers 4 saves it", () => {
  expect(configOf("smollm3", { tie_word_embeddings: undefined }).tie_word_embeddings).toBe(true);
});

test("of a Gemma 3 that also sees images, the language model is converted", async () => {
  const { config, tensors, path } = await convertFamily("gemma-3-4b");
  const folder = temporaryFolder();
  const { architectures, tie_word_embeddings, rms_norm_eps, ...text_config } = config;
  const outer = { model_type: "gemma3", architectures: ["Gemma3ForConditionalGeneration"], text_config };
  writeFiles(folder, { ...familyFiles("gemma-3-4b", TINY_VOCABULARIES), "config.json": outer });
  const renamed = Object.entries(tensors).map(([name, tensor]) => [`language_model.${name}`, tensor]);
  const vision = { "vision_tower.vision_model.post_layernorm.weight": tensors["model.norm.weight"] };
  writeTensors(folder, { ...Object.fromEntries(renamed), ...vision }, { dtype: "BF16", shards: 1 });
  await convertCheckpoint(folder, "F16", join(folder, "out.gguf"));
  expect(readFileSync(join(folder, "out.gguf")).equals(readFileSync(path))).toBe(true);
});

test.each([
  ["gemma-3-1b", { query_pre_attn_scalar: 64 }, "query_pre_attn_scalar = 64"],
  ["gemma-3-1b", { final_logit_softcapping: 30 }, "final_logit_softcapping = 30"],
  ["gemma-3-1b", { rope_scaling: { rope_type: "dynamic", factor: 2 } }, "rotary settings"],
  [
    "olmo-3",
    { rope_scaling: { rope_type: "yarn", factor: 8, original_max_position_embeddings: 8, beta_fast: 9 } },
    "rotary settings",
  ],
  ["olmo-2", { tie_word_embeddings: true }, "tie_word_embeddings = true"],
])("%s with %j, which llama.cpp would compute otherwise, is refused", (name, changes, message) => {
  expect(() => configOf(name, changes)).toThrow(message);
});
