import { createHash } from "node:crypto";
import { join } from "node:path";
import type { RunOptions } from "../../../base/events.js";
import { fileSha256 } from "../../../base/file-hash.js";
import { cachePath } from "../../../base/installation.js";
import type { ModelFiles } from "../model-files.js";
import { architectureMetadata, tensorRoles } from "./architecture.js";
import { type ModelConfig, readConfig } from "./config.js";
import { type Metadata, writeGguf } from "./gguf-writer.js";
import type { Quant } from "./quantise.js";
import { listTensors, readShardIndex } from "./safetensors.js";
import { convertTensors } from "./tensors.js";
import { checkTokenizer } from "./tokenizer/check.js";
import { readTokenizerFiles } from "./tokenizer/files.js";
import { convertVocabulary } from "./tokenizer/vocabulary.js";

/** Raise it when the same checkpoint would give another GGUF, so that cached conversions are made again. */
export const CONVERTER_VERSION = 2;

/** All but the tensors of a checkpoint's GGUF, once it has passed the tokenizer check. */
async function checkedMetadata(folder: string, config: ModelConfig, options: RunOptions): Promise<Metadata> {
  const files = readTokenizerFiles(folder, config.vocab_size);
  const vocabulary = convertVocabulary(files, config);
  await checkTokenizer(files, config, vocabulary, options);
  return { ...architectureMetadata(config), ...vocabulary.metadata };
}

/** Refuses whatever a checkpoint's small files show cannot be converted. The weights need not be there. */
export async function checkConvertible(folder: string, files: string[]): Promise<void> {
  const config = readConfig(folder);
  if (!files.includes("model.safetensors")) tensorRoles(folder, Object.keys(readShardIndex(folder)), config);
  await checkedMetadata(folder, config, {});
}

/** Converts a checkpoint. `target` appears only once it is whole. */
export async function convertCheckpoint(
  folder: string,
  quant: Quant,
  target: string,
  options: RunOptions = {},
): Promise<void> {
  const config = readConfig(folder);
  const tensors = convertTensors(folder, await listTensors(folder), config, quant);
  const metadata = await checkedMetadata(folder, config, options);
  const onProgress = (done: number, total: number) =>
    options.onEvent?.({ type: "progress", label: `Converting to ${quant}`, unit: "bytes", done, total });
  await writeGguf(target, { metadata, tensors, quant }, { onProgress, signal: options.signal });
}

export type Checkpoint = Extract<ModelFiles, { kind: "checkpoint" }>;

/**
 * Where a checkpoint's GGUF is, or will be. It is keyed by content, so a checkpoint saved over an old one is converted
 * anew. A snapshot's listing has the checksums, so its files are not read and need not be there.
 */
export async function conversionPath(
  { folder, files, quant, snapshot, scratch }: Omit<ModelFiles, "kind" | "bytes"> & { quant: string },
  options: RunOptions,
): Promise<string> {
  const key = createHash("sha256").update(String(CONVERTER_VERSION));
  for (const file of files) {
    const listed = snapshot?.files.find(({ path }) => path === file);
    key.update(`\n${file} ${listed?.lfs?.oid ?? listed?.oid ?? (await fileSha256(join(folder, file), options))}`);
  }
  return join(scratch ?? cachePath("converted"), `${key.digest("hex").slice(0, 32)}-${quant}.gguf`);
}
