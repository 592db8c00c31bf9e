import { randomFor } from "../../src/base/random.js";
import { FAMILIES, familyFiles } from "./checkpoint-families.js";
import { writeFiles } from "./checkpoint-files.js";
import { writeTensors } from "./checkpoint-tensors.js";
import { TINY_VOCABULARIES } from "./checkpoint-vocabularies.js";

function shapes(config) {
  const { model_type: type, vocab_size, hidden_size: width, intermediate_size: inner } = config;
  const head = config.head_dim ?? width / config.num_attention_heads;
  const [queries, keys] = [config.num_attention_heads * head, config.num_key_value_heads * head];
  const [isOlmo, isGemma] = [type.startsWith("olmo"), type.startsWith("gemma")];
  const layer = {
    ...(!isOlmo && { "input_layernorm.weight": [width] }),
    ...((isOlmo || isGemma) && { "post_feedforward_layernorm.weight": [width] }),
    ...(isGemma && { "pre_feedforward_layernorm.weight": [width] }),
    ...(isOlmo && { "self_attn.q_norm.weight": [queries], "self_attn.k_norm.weight": [keys] }),
    "post_attention_layernorm.weight": [width],
    "self_attn.o_proj.weight": [width, queries],
    "mlp.gate_proj.weight": [inner, width],
    "mlp.up_proj.weight": [inner, width],
    "mlp.down_proj.weight": [width, inner],
    ...((type === "qwen3" || isGemma) && { "self_attn.q_norm.weight": [head], "self_attn.k_norm.weight": [head] }),
    ...(config.pretraining_tp && { "self_attn.rotary_emb.inv_freq": [head / 2] }),
  };
  for (const [part, rows] of Object.entries({ q: queries, k: keys, v: keys })) {
    layer[`self_attn.${part}_proj.weight`] = [rows, width];
    if (type === "qwen2") layer[`self_attn.${part}_proj.bias`] = [rows];
  }
  return [
    ["model.embed_tokens.weight", [vocab_size, width]],
    ["model.norm.weight", [width]],
    ...(config.tie_word_embeddings ? [] : [["lm_head.weight", [vocab_size, width]]]),
    ...Array.from({ length: config.num_hidden_layers }).flatMap((_, index) =>
      Object.entries(layer).map(([name, shape]) => [`model.layers.${index}.${name}`, shape]),
    ),
  ];
}

/** Values with 7 significant bits, which all source types hold exactly. They repeat with a period that no row has. */
function randomTensor([name, shape]) {
  const random = randomFor(0, "checkpoint", name, "weights");
  const value = () => (shape.length === 1 ? 0.5 + random.below(64) / 64 : (random.below(127) - 63) / 256);
  const period = Array.from({ length: 1009 }, value);
  const values = new Float32Array(shape[0] * (shape[1] ?? 1)).map((_, index) => period[index % period.length]);
  return [name, { shape, values }];
}

/** Writes a tiny, sharded checkpoint of one of the families. `edit` may change its small files first. */
export function writeFamily(folder, name, { vocabularies = TINY_VOCABULARIES, edit = (_files) => {} } = {}) {
  const files = familyFiles(name, vocabularies);
  edit(files);
  const config = files["config.json"];
  const tensors = Object.fromEntries(shapes(config).map(randomTensor));
  // Gemma adds 1 to the weights of its norms.
  for (const tensor of Object.values(tensors))
    if (config.model_type.startsWith("gemma") && tensor.shape.length === 1)
      tensor.values = tensor.values.map((value) => value - 1);
  writeTensors(folder, tensors, { dtype: FAMILIES[name].dtype ?? "BF16", shards: 2 });
  writeFiles(folder, files);
  return { config, tensors };
}
