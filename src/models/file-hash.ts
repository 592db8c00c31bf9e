import { createHash, type Hash } from "node:crypto";
import { createReadStream, readFileSync, realpathSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { RunOptions } from "../events.js";
import { writeJsonFile } from "../json-file.js";
import { cachePath } from "./home.js";

const SHOW_PROGRESS_FROM_BYTES = 2 ** 30;

export async function digestFile(path: string, hash: Hash, { onEvent, signal }: RunOptions): Promise<string> {
  const total = statSync(path).size;
  let done = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 22, signal })) {
    hash.update(chunk);
    done += chunk.length;
    if (total >= SHOW_PROGRESS_FROM_BYTES)
      onEvent?.({ type: "progress", label: `Hashing ${basename(path)}`, unit: "bytes", done, total });
  }
  return hash.digest("hex");
}

/** A file's SHA-256, remembered for as long as the file is untouched: weights take a while to read. */
export async function fileSha256(path: string, options: RunOptions): Promise<string> {
  const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
  const stamp = [ino, size, mtimeNs, ctimeNs].join();
  const note = cachePath("hashes", `${createHash("sha256").update(realpathSync(path)).digest("hex")}.json`);
  try {
    const known = JSON.parse(readFileSync(note, "utf8"));
    if (known.stamp === stamp) return known.sha256;
  } catch {
    // Not hashed before.
  }
  const sha256 = await digestFile(path, createHash("sha256"), options);
  try {
    writeJsonFile(note, { stamp, sha256 });
  } catch {
    // A read-only cache costs only time.
  }
  return sha256;
}
