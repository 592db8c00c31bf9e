import { DocotError } from "../../errors.js";
import type { LlamaConfig } from "./config.js";
import { type Metadata, type OutputTensor, real, text, whole } from "./gguf-writer.js";
import { canEncode, encode, Q8_BLOCK, type Quant, type TensorType } from "./quantise.js";
import { cannotConvert } from "./refusal.js";
import { readValues, type SourceTensor } from "./safetensors.js";

const CHUNK_VALUES = 2 ** 20;

interface Expected {
  source: string;
  target: string;
  shape: number[];
  rotary?: boolean;
}

function expectedTensors(config: LlamaConfig, hasOutput: boolean): Expected[] {
  const { vocab_size: vocabulary, hidden_size: width, intermediate_size: inner } = config;
  const queries = config.num_attention_heads * config.head_dim;
  const keys = config.num_key_value_heads * config.head_dim;
  const layer: Expected[] = [
    { source: "input_layernorm", target: "attn_norm", shape: [width] },
    { source: "self_attn.q_proj", target: "attn_q", shape: [queries, width], rotary: true },
    { source: "self_attn.k_proj", target: "attn_k", shape: [keys, width], rotary: true },
    { source: "self_attn.v_proj", target: "attn_v", shape: [keys, width] },
    { source: "self_attn.o_proj", target: "attn_output", shape: [width, queries] },
    { source: "post_attention_layernorm", target: "ffn_norm", shape: [width] },
    { source: "mlp.gate_proj", target: "ffn_gate", shape: [inner, width] },
    { source: "mlp.up_proj", target: "ffn_up", shape: [inner, width] },
    { source: "mlp.down_proj", target: "ffn_down", shape: [width, inner] },
  ];
  const layers = Array.from({ length: config.num_hidden_layers }, (_, index) =>
    layer.map((row) => ({
      ...row,
      source: `model.layers.${index}.${row.source}`,
      target: `blk.${index}.${row.target}`,
    })),
  );
  return [
    { source: "model.embed_tokens", target: "token_embd", shape: [vocabulary, width] },
    ...layers.flat(),
    { source: "model.norm", target: "output_norm", shape: [width] },
    ...(hasOutput ? [{ source: "lm_head", target: "output", shape: [vocabulary, width] }] : []),
  ];
}

/** transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows. */
function interleaveHalves(head: Float32Array, rowLength: number): Float32Array {
  const result = new Float32Array(head.length);
  const half = head.length / rowLength / 2;
  for (let row = 0; row < 2 * half; row++) {
    const from = (row % 2) * half + Math.floor(row / 2);
    result.set(head.subarray(from * rowLength, (from + 1) * rowLength), row * rowLength);
  }
  return result;
}

function outputTensor(
  source: SourceTensor,
  { target, shape, rotary }: Expected,
  headRows: number,
  quant: Quant,
): OutputTensor {
  const rowLength = shape.at(-1) as number;
  const type: TensorType = shape.length === 1 ? "F32" : rowLength % Q8_BLOCK === 0 ? quant : "F16";
  async function* data() {
    for await (const values of readValues(source, rotary ? headRows * rowLength : CHUNK_VALUES)) {
      if (!canEncode(type, values)) {
        throw new DocotError(
          `${source.name} in ${source.file} has values that are not numbers, or too large for ${type}.`,
          "Check that training did not diverge.",
        );
      }
      yield encode(type, rotary ? interleaveHalves(values, rowLength) : values);
    }
  }
  return { name: `${target}.weight`, shape, type, data };
}

/** Maps a checkpoint's tensors to llama.cpp's. One that is missing, unknown or of the wrong shape is refused. */
export function llamaTensors(
  folder: string,
  sources: SourceTensor[],
  config: LlamaConfig,
  quant: Quant,
): OutputTensor[] {
  // Old checkpoints store the rotary frequencies, which follow from the config.
  const unused = new Map(
    sources.filter(({ name }) => !name.endsWith(".rotary_emb.inv_freq")).map((source) => [source.name, source]),
  );
  const tensors = expectedTensors(config, !config.tie_word_embeddings || unused.has("lm_head.weight")).map(
    (expected) => {
      const name = `${expected.source}.weight`;
      const source = unused.get(name);
      if (!source) throw cannotConvert(folder, `the tensor ${name} is missing`);
      if (source.shape.join() !== expected.shape.join()) {
        throw cannotConvert(
          folder,
          `${name} has the shape [${source.shape}], but config.json implies [${expected.shape}]`,
        );
      }
      unused.delete(name);
      return outputTensor(source, expected, config.head_dim, quant);
    },
  );
  const [unknown] = unused.keys();
  if (unknown) throw cannotConvert(folder, `docot does not know the tensor ${unknown}`);
  return tensors;
}

export function llamaMetadata(config: LlamaConfig): Metadata {
  return {
    "general.architecture": text("llama"),
    "llama.block_count": whole(config.num_hidden_layers),
    "llama.context_length": whole(config.max_position_embeddings),
    "llama.embedding_length": whole(config.hidden_size),
    "llama.feed_forward_length": whole(config.intermediate_size),
    "llama.attention.head_count": whole(config.num_attention_heads),
    "llama.attention.head_count_kv": whole(config.num_key_value_heads),
    "llama.attention.key_length": whole(config.head_dim),
    "llama.attention.value_length": whole(config.head_dim),
    "llama.attention.layer_norm_rms_epsilon": real(config.rms_norm_eps),
    "llama.rope.dimension_count": whole(config.head_dim),
    "llama.rope.freq_base": real(config.rope_theta),
    "llama.vocab_size": whole(config.vocab_size),
  };
}
