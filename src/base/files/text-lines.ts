import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { DocotError, messageOf } from "../errors.js";
import { LIMITS } from "../limits.js";
import { paced } from "../pace.js";
import { type Line, LineCutter, lineTooLong } from "./lines.js";
import { type Decoding, readText } from "./text.js";

export interface TextLine {
  text: string;
  number: number;
  /** About how much of the file lies behind, for a progress bar. */
  bytesRead: number;
}

function isGzipped(path: string): boolean {
  const [file, start] = [openSync(path, "r"), Buffer.alloc(2)];
  try {
    readSync(file, start);
    return start.toString("hex") === "1f8b";
  } finally {
    closeSync(file);
  }
}

async function* streamedLines(path: string): AsyncGenerator<[Line, bytesRead: number]> {
  const gzipped = isGzipped(path);
  const file = createReadStream(path, { highWaterMark: 2 ** 18 });
  const cutter = new LineCutter(path);
  for await (const chunk of gzipped ? pipeline(file, createGunzip(), () => {}) : file)
    for (const line of cutter.linesEndingIn(chunk)) yield [line, file.bytesRead];
  for (const line of cutter.rest()) yield [line, file.bytesRead];
}

/** The lines of a file. UTF-8 is streamed, so it may have any size. Any other encoding is read whole, to detect it. */
export async function* textLines(path: string, decoding?: Decoding): AsyncGenerator<TextLine> {
  let number = 0;
  try {
    for await (const [line, bytesRead] of streamedLines(path)) {
      if (line.isUtf8 && !line.text.includes("\0")) {
        for (const text of line.text.replace(/\r?\r$/, "").split("\r")) yield { text, number: ++number, bytesRead };
        continue;
      }
      for await (const text of paced(readText(path, decoding).split("\n").slice(number))) {
        if (Buffer.byteLength(text) > LIMITS.lineBytes) throw lineTooLong(path, number + 1);
        yield { text, number: ++number, bytesRead };
      }
      return;
    }
  } catch (error) {
    if (error instanceof DocotError) throw error;
    throw new DocotError(`Cannot read ${path}: ${messageOf(error)}.`, "Check that the file is whole and readable.");
  }
}
