import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { DocotError, messageOf } from "../errors.js";
import { type Line, LineCutter } from "./lines.js";
import { readText } from "./text.js";

/** Text of much more than this cannot be one string. */
const MOST_BYTES_READ_WHOLE = 2 ** 28;
const MOST_GZIPPED_BYTES_READ_WHOLE = 2 ** 21;

async function* streamedLines(path: string, gzipped: boolean): AsyncIterable<string> {
  const file = createReadStream(path);
  const cutter = new LineCutter(path);
  const split = ({ text }: Line) => text.replace(/\r$/, "").split("\r");
  for await (const chunk of gzipped ? pipeline(file, createGunzip(), () => {}) : file)
    for (const line of cutter.linesEndingIn(chunk)) yield* split(line);
  for (const line of cutter.rest()) yield* split(line);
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
    if (error instanceof DocotError) throw error;
    throw new DocotError(`Cannot read ${path}: ${messageOf(error)}.`, "Check that the file is whole and readable.");
  }
}
