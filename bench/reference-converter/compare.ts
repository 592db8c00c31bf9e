import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { gguf } from "@huggingface/gguf";

export interface Difference {
  name: string;
  ours: unknown;
  theirs: unknown;
}

/** What llama.cpp takes for a key that is left out. */
function defaults(metadata: Record<string, unknown>) {
  const architecture = metadata["general.architecture"];
  const setting = (key: string) => Number(metadata[`${architecture}.${key}`]);
  const headSize = setting("attention.key_length") || setting("embedding_length") / setting("attention.head_count");
  const [isSentencePiece, pre] = [metadata["tokenizer.ggml.model"] === "llama", metadata["tokenizer.ggml.pre"]];
  return {
    [`${architecture}.attention.key_length`]: headSize,
    [`${architecture}.attention.value_length`]: headSize,
    [`${architecture}.rope.dimension_count`]: headSize,
    [`${architecture}.vocab_size`]: (metadata["tokenizer.ggml.tokens"] as string[]).length,
    "tokenizer.ggml.add_bos_token": isSentencePiece || pre === "llama-bpe",
    "tokenizer.ggml.add_eos_token": false,
    "tokenizer.ggml.add_sep_token": false,
    "tokenizer.ggml.add_space_prefix": isSentencePiece,
    "tokenizer.ggml.clean_spaces": pre === "llama-bpe" || pre === "gpt-2",
    ...(isSentencePiece && { "tokenizer.ggml.unknown_token_id": 0 }),
  };
}

/** Every tensor's type, shape and bytes, and all metadata but names, credits and sampling advice. */
async function contents(path: string): Promise<Record<"tensors" | "metadata", Record<string, unknown>>> {
  const { metadata, tensorInfos, tensorDataOffset } = await gguf(path, { allowLocalFile: true });
  const tensors: Record<string, unknown> = {};
  const inOrder = tensorInfos.toSorted((a, b) => Number(a.offset - b.offset));
  for (const [index, { name, dtype, shape, offset }] of inOrder.entries()) {
    const next = inOrder[index + 1];
    const end = next ? Number(tensorDataOffset + next.offset) : statSync(path).size;
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(path, { start: Number(tensorDataOffset + offset), end: end - 1 }))
      hash.update(chunk);
    tensors[name] = { dtype, shape, sha256: hash.digest("hex") };
  }
  const ignored = /^(kv_count$|general\.(?!architecture|file_type|quantization_version))/;
  const compared = Object.entries(metadata).filter(([key]) => !ignored.test(key));
  return { tensors, metadata: { ...defaults({ ...metadata }), ...Object.fromEntries(compared) } };
}

/** For tensors and for metadata: how many there are, and those that differ. */
export async function compareFiles(ourFile: string, theirFile: string) {
  const [ours, theirs] = [await contents(ourFile), await contents(theirFile)];
  function compare(part: keyof typeof ours) {
    const all = Object.keys({ ...ours[part], ...theirs[part] }).map(
      (name): Difference => ({
        name,
        ours: ours[part][name],
        theirs: theirs[part][name],
      }),
    );
    return { count: all.length, differing: all.filter((each) => !isDeepStrictEqual(each.ours, each.theirs)) };
  }
  return { tensors: compare("tensors"), metadata: compare("metadata") };
}
