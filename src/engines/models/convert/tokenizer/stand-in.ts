import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Vocabulary } from "../../../llama/vocabulary.js";
import { architectureMetadata, expectedTensors } from "../architecture.js";
import type { ModelConfig } from "../config.js";
import { type Metadata, type OutputTensor, writeGguf } from "../gguf-writer.js";
import { encodedBytes } from "../quantise.js";
import { valueCount } from "../safetensors.js";

const SMALLEST = {
  num_hidden_layers: 1,
  num_attention_heads: 1,
  num_key_value_heads: 1,
  head_dim: 8,
  hidden_size: 8,
  intermediate_size: 8,
  sliding: undefined,
};

/** Opens a vocabulary in llama.cpp before any weights are at hand. The library wants tensors, so it gets a few zeros. */
export async function withStandIn(config: ModelConfig, vocabulary: Metadata, use: (vocabulary: Vocabulary) => void) {
  const small = { ...config, ...SMALLEST };
  const tensors = expectedTensors(small, false).map(
    ({ target, shape }): OutputTensor => ({
      name: target,
      shape,
      type: "F32",
      data: () => [Buffer.alloc(encodedBytes("F32", valueCount(shape)))],
    }),
  );
  const folder = mkdtempSync(join(tmpdir(), "docot-vocabulary-"));
  try {
    const file = join(folder, "vocabulary.gguf");
    await writeGguf(file, { metadata: { ...architectureMetadata(small), ...vocabulary }, tensors, quant: "F16" }, {});
    const { withVocabulary } = await import("../../../llama/vocabulary.js");
    await withVocabulary(file, use);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
