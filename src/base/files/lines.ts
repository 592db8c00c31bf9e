import { isUtf8 } from "node:buffer";
import { readSync } from "node:fs";
import { DocotError } from "../errors.js";
import { LIMITS, megabytes } from "../limits.js";

export interface Line {
  text: string;
  number: number;
  /** Byte positions in the file. `end` is just past the newline, if there is one. */
  start: number;
  end: number;
  terminated: boolean;
  isUtf8: boolean;
}

const CHUNK_BYTES = 2 ** 20;

export const lineTooLong = (path: string, number: number, mostBytes = LIMITS.lineBytes) =>
  new DocotError(
    `${path}, line ${number}, is longer than the limit of ${megabytes(mostBytes)}.`,
    "Check that the file holds one entry a line.",
  );

/** Cuts a file's chunks into lines with their byte positions, which readline does not give. */
export class LineCutter {
  #pending: Buffer[] = [];
  #start = 0;
  #length = 0;
  #number = 0;

  constructor(
    private readonly path: string,
    private readonly mostBytes = LIMITS.lineBytes,
  ) {}

  *linesEndingIn(chunk: Buffer): Generator<Line> {
    let from = 0;
    for (let newline = chunk.indexOf(10); newline !== -1; newline = chunk.indexOf(10, from)) {
      this.#keep(chunk.subarray(from, newline));
      from = newline + 1;
      yield this.#take(true);
    }
    if (from < chunk.length) this.#keep(chunk.subarray(from));
  }

  /** The last line, if it has no newline. */
  *rest(): Generator<Line> {
    if (this.#length > 0) yield this.#take(false);
  }

  #keep(bytes: Buffer): void {
    this.#pending.push(bytes);
    this.#length += bytes.length;
    if (this.#length > this.mostBytes) throw lineTooLong(this.path, this.#number + 1, this.mostBytes);
  }

  #take(terminated: boolean): Line {
    const bytes = this.#pending.length === 1 ? (this.#pending[0] as Buffer) : Buffer.concat(this.#pending);
    const start = this.#start;
    this.#start += this.#length + Number(terminated);
    this.#pending = [];
    this.#length = 0;
    return { text: String(bytes), number: ++this.#number, start, end: this.#start, terminated, isUtf8: isUtf8(bytes) };
  }
}

export function* readLines(file: number, path: string): Generator<Line> {
  const cutter = new LineCutter(path);
  for (let position = 0; ; ) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = readSync(file, chunk, 0, CHUNK_BYTES, position);
    if (length === 0) break;
    position += length;
    yield* cutter.linesEndingIn(chunk.subarray(0, length));
  }
  yield* cutter.rest();
}
