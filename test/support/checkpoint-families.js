import { BYTE_LEVEL_FAMILIES } from "./checkpoint-byte-level.js";
import { OLMO_AND_GEMMA_FAMILIES } from "./checkpoint-olmo-gemma.js";
import { SENTENCEPIECE_FAMILIES } from "./checkpoint-sentencepiece.js";

export const FAMILIES = { ...SENTENCEPIECE_FAMILIES, ...BYTE_LEVEL_FAMILIES, ...OLMO_AND_GEMMA_FAMILIES };

const TINY = {
  hidden_act: "silu",
  hidden_size: 64,
  intermediate_size: 96,
  num_hidden_layers: 2,
  num_attention_heads: 4,
  num_key_value_heads: 2,
  max_position_embeddings: 4096,
  rms_norm_eps: 1e-5,
  tie_word_embeddings: false,
};

/** All but the weights of a tiny checkpoint, by file name. */
export function familyFiles(name, vocabularies) {
  const { vocabulary, files } = FAMILIES[name];
  const made = files(vocabularies[vocabulary]);
  return { ...made, "config.json": { ...TINY, ...made["config.json"] } };
}
