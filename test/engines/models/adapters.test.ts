import { join } from "node:path";
import { expect, test } from "vitest";
import { identityOf } from "../../../src/engines/llama/adapted.js";
import { parseModelReference } from "../../../src/engines/models/reference.js";
import { resolveWeights } from "../../../src/engines/models/resolve.js";
import { merged, writeAdapter } from "../../support/adapter.js";
import { writeCheckpoint } from "../../support/checkpoint.js";
import { convertFamily } from "../../support/checkpoint-converted.js";
import { forward } from "../../support/checkpoint-forward.js";
import { lastLogits, relativeError } from "../../support/checkpoint-logits.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";
import { filesWrittenBy, resolve, serveHub } from "../../support/hub-server.js";

const TOKENS = Array.from({ length: 12 }, (_, index) => (5 + index * 37) % 256);
const onBase = (adapter, base) => resolveWeights({ ...parseModelReference(adapter), base });

const PATTERNS = {
  config: {
    use_rslora: true,
    rank_pattern: { "layers\\.1\\..*q_proj": 16, proj: 2 },
    alpha_pattern: { "^model.layers.0.mlp.up_proj": 2, up_proj: 1 },
  },
  rankOf: (module) => (module === "model.layers.1.self_attn.q_proj" ? 16 : 4),
};
const PATTERN_SCALES = {
  "model.layers.1.self_attn.q_proj": 8 / 4,
  "model.layers.0.mlp.up_proj": 2 / 2,
  "model.layers.1.mlp.up_proj": 1 / 2,
};

test.each([
  ["llama-3", "plain LoRA", {}, () => 8 / 4],
  ["smollm3", "plain LoRA", {}, () => 8 / 4],
  ["qwen3", "plain LoRA", {}, () => 8 / 4],
  ["zephyr", "rsLoRA and patterns", PATTERNS, (module) => PATTERN_SCALES[module] ?? 8 / 2],
])("%s with %s gives the logits of the merged weights", async (family, _, settings, scaleOf) => {
  useEmptyCache();
  const { config, tensors, path } = await convertFamily(family);
  const folder = temporaryFolder();
  const expected = forward(config, merged(tensors, writeAdapter(folder, tensors, settings), scaleOf), TOKENS);
  const { adapter } = await onBase(folder, path);
  expect(relativeError(lastLogits(path, TOKENS, adapter?.path), expected)).toBeLessThan(0.02);
  expect(relativeError(lastLogits(path, TOKENS), expected)).toBeGreaterThan(0.5);
});

function baseAndAdapter(settings: Record<string, unknown> = {}) {
  const [base, folder] = [temporaryFolder(), temporaryFolder()];
  const parts = writeCheckpoint(base);
  const config = { base_model_name_or_path: base, ...(settings.config as object) };
  writeAdapter(folder, parts.tensors, { ...settings, config });
  return { base, folder, ...parts };
}

test("the base comes from the adapter's config, and both are part of the model's identity", async () => {
  useEmptyCache();
  const { base, folder, tensors } = baseAndAdapter();
  const [alone, first, inF16] = [await resolve(base), await resolve(folder), await resolve(`${folder}:F16`)];
  expect(first).toMatchObject(alone);
  expect(inF16).toMatchObject(await resolve(`${base}:F16`));
  writeAdapter(folder, tensors, { seed: 1, config: { base_model_name_or_path: base } });
  expect(new Set([alone, first, inF16, await resolve(folder)].map(identityOf)).size).toBe(4);

  const asGguf = first.adapter?.path;
  await expect(resolve(asGguf)).rejects.toThrow(/does not name its base.*--base/);
  expect(identityOf(await onBase(asGguf, base))).toBe(identityOf(first));
  await expect(onBase(asGguf, folder)).rejects.toThrow("an adapter too");
  const other = (await convertFamily("llama-3")).path;
  for (const adapter of [asGguf, folder]) await expect(onBase(adapter, other)).rejects.toThrow(/does not fit.*--base/);
});

test("an adapter on the hub is fetched, and a path that it names is not looked for here", async () => {
  const { base, tensors } = baseAndAdapter();
  await serveHub(filesWrittenBy((to) => writeAdapter(to, tensors, { config: { base_model_name_or_path: base } })));
  await expect(resolve("hf:owner/repo")).rejects.toThrow(/which is not here.*--base/);
  expect((await onBase("hf:owner/repo", base)).adapter?.bytes).toBeGreaterThan(0);
});

const VECTOR = { shape: [2, 128], values: new Float32Array(256) };

test.each([
  [{ config: { use_dora: true } }, "DoRA adapter (use_dora = true)"],
  [{ config: { modules_to_save: ["lm_head"] } }, 'modules_to_save = ["lm_head"]'],
  [{ config: { trainable_token_indices: [3] } }, "new tokens (trainable_token_indices"],
  [{ config: { init_lora_weights: "pissa" } }, 'init_lora_weights = "pissa"'],
  [{ config: { peft_type: "IA3" } }, 'peft_type = "IA3"'],
  [{ config: { r: 8 } }, "the config gives it rank 8"],
  [{ config: { alpha_pattern: { "(": 1 } } }, "no regular expression"],
  [{ config: { base_model_name_or_path: "/no/such/base" } }, "/no/such/base, which is not here"],
  [{ more: { "base_model.model.model.embed_tokens.weight": VECTOR } }, "as new tokens need"],
  [{ files: { "tokenizer_config.json": { eos_token: "<|new|>" } } }, "a new token, which its base lacks (<|new|>)"],
])("what is more than LoRA is refused by name: %#", async (settings, message) => {
  useEmptyCache();
  await expect(resolve(baseAndAdapter(settings).folder)).rejects.toThrow(message);
});

test("an adapter keeps its own chat template and end token, but cannot add tokens", async () => {
  useEmptyCache();
  const { base, tensors, tokenizer } = baseAndAdapter();
  const folder = join(temporaryFolder(), "sft");
  const own = { "chat_template.jinja": "{{ messages }}", "tokenizer_config.json": { eos_token: "<s>" } };
  writeAdapter(folder, tensors, { files: { ...own, "tokenizer.json": tokenizer } });
  expect((await onBase(folder, base)).adapter).toMatchObject({ templateSource: "{{ messages }}", endToken: 263 });

  tokenizer.added_tokens.push({ id: 266, content: "<tool>", special: true, normalized: false });
  writeAdapter(folder, tensors, { files: { "tokenizer.json": tokenizer } });
  await expect(onBase(folder, base)).rejects.toThrow("new tokens, which its base lacks (<tool>)");
});
