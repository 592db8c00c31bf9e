import { readSync } from "node:fs";

export interface Line {
  text: string;
  number: number;
  /** Byte positions in the file. `end` is just past the newline, if there is one. */
  start: number;
  end: number;
  terminated: boolean;
}

const CHUNK_BYTES = 2 ** 20;

/** A file's lines with their byte positions, which readline does not give. */
export function* readLines(file: number): Generator<Line> {
  let pending = Buffer.alloc(0);
  let start = 0;
  let number = 0;
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = readSync(file, chunk, 0, CHUNK_BYTES, start + pending.length);
    if (length === 0) break;
    pending = Buffer.concat([pending, chunk.subarray(0, length)]);
    for (let newline = pending.indexOf(10); newline !== -1; newline = pending.indexOf(10)) {
      yield {
        text: pending.toString("utf8", 0, newline),
        number: ++number,
        start,
        end: start + newline + 1,
        terminated: true,
      };
      start += newline + 1;
      pending = pending.subarray(newline + 1);
    }
  }
  if (pending.length > 0)
    yield { text: pending.toString(), number: number + 1, start, end: start + pending.length, terminated: false };
}
