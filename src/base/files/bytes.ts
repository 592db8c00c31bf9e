import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { codeOf, DocotError, messageOf } from "../errors.js";
import { LIMITS, megabytes } from "../limits.js";

/** Nothing if there are more than `most`. A pipe or a device tells no size beforehand. */
function readAtMost(path: string, most: number): Buffer | undefined {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const chunks: Buffer[] = [];
    for (let total = 0; Math.max(size, total) <= most; ) {
      const chunk = Buffer.allocUnsafe(Math.max(size - total, 2 ** 16));
      const length = readSync(file, chunk);
      if (length === 0) return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, length));
      total += length;
    }
    return undefined;
  } finally {
    closeSync(file);
  }
}

/** A file's bytes, unpacked if it is gzipped. */
export function readBytes(path: string, most = LIMITS.dataFileBytes): Buffer {
  const tooLarge = (state = "") =>
    new DocotError(
      `${path} is larger than the limit of ${megabytes(most)}${state}.`,
      "Check that it is the right file, or use a part of it.",
    );
  try {
    const bytes = readAtMost(path, most);
    if (!bytes) throw tooLarge();
    return bytes.toString("hex", 0, 2) === "1f8b" ? gunzipSync(bytes, { maxOutputLength: most }) : bytes;
  } catch (error) {
    if (error instanceof DocotError) throw error;
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(" once unpacked");
    if (codeOf(error) === "ENOENT") throw new DocotError(`Cannot read ${path}: no such file.`, "Check the path.");
    if (codeOf(error) === "EISDIR") throw new DocotError(`Cannot read ${path}: it is a folder.`, "Give a file in it.");
    throw new DocotError(`Cannot read ${path}: ${messageOf(error)}.`, "Check that the file is whole and readable.");
  }
}
