import { createReadStream, statSync } from "node:fs";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { DocotError, messageOf } from "../errors.js";
import { readText } from "./text.js";

/** Text of much more than this cannot be one string. */
const MOST_BYTES_READ_WHOLE = 2 ** 28;
const MOST_GZIPPED_BYTES_READ_WHOLE = 2 ** 21;

function streamedLines(path: string, gzipped: boolean): AsyncIterable<string> {
  const file = createReadStream(path);
  return createInterface({ input: gzipped ? pipeline(file, createGunzip(), () => {}) : file, crlfDelay: Infinity });
}

/** The lines of a file of any size. One too large to read whole must be UTF-8. */
export async function* textLines(path: string): AsyncGenerator<{ text: string; number: number }> {
  const gzipped = path.endsWith(".gz");
  const large = statSync(path).size > (gzipped ? MOST_GZIPPED_BYTES_READ_WHOLE : MOST_BYTES_READ_WHOLE);
  const lines = large ? streamedLines(path, gzipped) : readText(path).split("\n");
  let number = 0;
  try {
    for await (const text of lines) yield { text, number: ++number };
  } catch (error) {
    throw new DocotError(`Cannot read ${path}: ${messageOf(error)}.`, "Check that the file is whole and readable.");
  }
}
