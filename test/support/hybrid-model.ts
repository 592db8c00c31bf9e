import { join } from "node:path";
import { gguf } from "@huggingface/gguf";
import { randomFor } from "../../src/base/random.js";
import { integers, real, text, whole, writeGguf } from "../../src/engines/models/convert/gguf-writer.js";
import { temporaryFolder } from "./folders.js";

const WIDTH = 64;
const FEED_FORWARD = {
  attn_norm: [WIDTH],
  ffn_norm: [WIDTH],
  ffn_gate: [WIDTH, WIDTH],
  ffn_up: [WIDTH, WIDTH],
  ffn_down: [WIDTH, WIDTH],
};
const CONVOLUTION = {
  "shortconv.conv": [WIDTH, 3],
  "shortconv.in_proj": [3 * WIDTH, WIDTH],
  "shortconv.out_proj": [WIDTH, WIDTH],
};
const ATTENTION = {
  ...Object.fromEntries(["q", "k", "v", "output"].map((part) => [`attn_${part}`, [WIDTH, WIDTH]])),
  attn_q_norm: [WIDTH / 2],
  attn_k_norm: [WIDTH / 2],
};

/** A random LFM2 with another GGUF's vocabulary. Its first layer keeps a recurrent state, and its second attends. */
export async function hybridModel(vocabularyFrom) {
  const { typedMetadata } = await gguf(vocabularyFrom, { allowLocalFile: true, typedMetadata: true });
  const tokens = typedMetadata["tokenizer.ggml.tokens"].value.length;
  const metadata = {
    "general.architecture": text("lfm2"),
    "lfm2.block_count": whole(2),
    "lfm2.context_length": whole(1024),
    "lfm2.embedding_length": whole(WIDTH),
    "lfm2.feed_forward_length": whole(WIDTH),
    "lfm2.attention.head_count": whole(2),
    "lfm2.attention.head_count_kv": integers([0, 2]),
    "lfm2.attention.layer_norm_rms_epsilon": real(1e-5),
    "lfm2.shortconv.l_cache": whole(3),
    ...Object.fromEntries(Object.entries(typedMetadata).filter(([key]) => key.startsWith("tokenizer."))),
  };
  const blocks = [CONVOLUTION, ATTENTION].flatMap((own, block) =>
    Object.entries({ ...FEED_FORWARD, ...own }).map(([name, shape]) => [`blk.${block}.${name}`, shape]),
  );
  const random = randomFor(0, "hybrid", "weights", "test");
  const tensors = [["token_embd", [tokens, WIDTH]], ["token_embd_norm", [WIDTH]], ...blocks].map(([name, shape]) => {
    const draw = () => (shape.length === 1 ? 1 : (random.below(2001) - 1000) / 2000);
    const values = Float32Array.from({ length: shape.reduce((a, b) => a * b) }, draw);
    return { name: `${name}.weight`, shape, type: "F32", data: () => [new Uint8Array(values.buffer)] };
  });
  const path = join(temporaryFolder(), "hybrid.gguf");
  await writeGguf(path, { metadata, tensors, quant: "F16" }, {});
  return path;
}
