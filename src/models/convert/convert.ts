import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { RunOptions } from "../../events.js";
import { fileSha256 } from "../file-hash.js";
import { cachePath } from "../home.js";
import { readConfig } from "./config.js";
import { writeGguf } from "./gguf-writer.js";
import { llamaMetadata, llamaTensors } from "./llama.js";
import type { Quant } from "./quantise.js";
import { listTensors } from "./safetensors.js";
import { checkTokenizer, ownTokenizer } from "./tokenizer-check.js";
import { readTokenizerFiles } from "./tokenizer-files.js";
import { convertVocabulary } from "./vocabulary.js";

/** Raise it when the same checkpoint would give another GGUF, so that cached conversions are made again. */
const CONVERTER_VERSION = 1;

/** Converts a Llama checkpoint. `target` appears only once it is whole and has passed the tokenizer check. */
export async function convertCheckpoint(
  folder: string,
  quant: Quant,
  target: string,
  { onEvent, signal }: RunOptions = {},
): Promise<void> {
  const config = readConfig(folder);
  const tensors = llamaTensors(folder, await listTensors(folder), config, quant);
  const files = readTokenizerFiles(folder);
  const encode = ownTokenizer(files);
  const { metadata, endIds } = convertVocabulary(files, config, encode("").length > 0);

  const part = `${target}.${randomUUID()}.part`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    const onProgress = (done: number, total: number) =>
      onEvent?.({ type: "progress", label: `Converting to ${quant}`, unit: "bytes", done, total });
    await writeGguf(
      part,
      { metadata: { ...llamaMetadata(config), ...metadata }, tensors, quant },
      { onProgress, signal },
    );
    await checkTokenizer(part, files, encode, endIds);
    renameSync(part, target);
  } finally {
    rmSync(part, { force: true });
  }
}

/** The checkpoint's GGUF in the cache. It is keyed by content, so a checkpoint saved over an old one is converted anew. */
export async function convertedCheckpoint(
  folder: string,
  files: string[],
  quant: Quant,
  options: RunOptions,
): Promise<string> {
  const key = createHash("sha256").update(String(CONVERTER_VERSION));
  for (const file of files) key.update(`\n${file} ${await fileSha256(join(folder, file), options)}`);
  const target = cachePath("converted", `${key.digest("hex").slice(0, 32)}-${quant}.gguf`);
  if (!existsSync(target)) await convertCheckpoint(folder, quant, target, options);
  return target;
}
