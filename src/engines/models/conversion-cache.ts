import { createHash } from "node:crypto";
import { join } from "node:path";
import type { RunOptions } from "../../base/events.js";
import { fileSha256 } from "../../base/file-hash.js";
import { cachePath } from "../../base/home.js";
import { CONVERTER_VERSION } from "./convert/convert.js";
import type { ModelFiles } from "./model-files.js";

export type Checkpoint = Extract<ModelFiles, { kind: "checkpoint" }>;

/**
 * Where a checkpoint's GGUF is, or will be. It is keyed by content, so a checkpoint saved over an old one is converted
 * anew. A snapshot's listing has the checksums, so its files are not read and need not be there.
 */
export async function conversionPath(
  { folder, files, quant, snapshot }: Pick<ModelFiles, "folder" | "files" | "snapshot"> & { quant: string },
  options: RunOptions,
): Promise<string> {
  const key = createHash("sha256").update(String(CONVERTER_VERSION));
  for (const file of files) {
    const listed = snapshot?.files.find(({ path }) => path === file);
    key.update(`\n${file} ${listed?.lfs?.oid ?? listed?.oid ?? (await fileSha256(join(folder, file), options))}`);
  }
  return cachePath("converted", `${key.digest("hex").slice(0, 32)}-${quant}.gguf`);
}
