import { createHash, type Hash } from "node:crypto";
import { createReadStream, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { RunOptions } from "./events.js";
import { cachePath, defaultHome } from "./installation.js";
import { writeJsonFile } from "./json-file.js";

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

function recall(note: string, stamp: string): string | undefined {
  try {
    const known = JSON.parse(readFileSync(note, "utf8"));
    return known.stamp === stamp ? known.sha256 : undefined;
  } catch {
    return undefined;
  }
}

function remember(notes: string[], known: { stamp: string; sha256: string }): void {
  for (const note of notes) {
    try {
      writeJsonFile(note, known);
      return;
    } catch {
      // Having nowhere to write costs only time.
    }
  }
}

/**
 * A file's SHA-256, remembered for as long as the file is untouched: weights take a while to read. A copy is read
 * again, since it may differ. If the cache is read-only, the note goes to the user's own.
 */
export async function fileSha256(path: string, options: RunOptions): Promise<string> {
  const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
  const stamp = [ino, size, mtimeNs, ctimeNs].join();
  const name = `${createHash("sha256").update(realpathSync(path)).digest("hex")}.json`;
  const notes = [cachePath(), defaultHome()].map((home) => join(home, "hashes", name));
  const known = notes.map((note) => recall(note, stamp)).find(Boolean);
  if (known) return known;
  const sha256 = await digestFile(path, createHash("sha256"), options);
  remember(notes, { stamp, sha256 });
  return sha256;
}
