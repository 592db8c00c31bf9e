import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { GGMLQuantizationType } from "@huggingface/gguf";
import { DocotError } from "../../base/errors.js";
import { valueCount } from "./convert/safetensors.js";

const UINT32 = 4;
const INT32 = 5;
const FLOAT32 = 6;
const STRING = 8;
const ARRAY = 9;
/** By the number of each other type of value. */
const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];
const WINDOW_BYTES = 2 ** 20;

class EndOfFile extends Error {}
class Unfamiliar extends Error {}

/** Steps over a header. The reader of @huggingface/gguf builds all of a vocabulary's 300,000 strings, which takes seconds. */
class Header {
  position = 0;
  #window = Buffer.alloc(0);
  #windowStart = 0;

  constructor(
    private readonly file: number,
    readonly size: number,
  ) {}

  skip(length: number): void {
    this.position += length;
    if (this.position > this.size) throw new EndOfFile();
  }

  bytes(length: number): Buffer {
    const start = this.position;
    this.skip(length);
    if (this.position > this.#windowStart + this.#window.length) {
      this.#window = Buffer.allocUnsafe(WINDOW_BYTES);
      this.#windowStart = start;
      readSync(this.file, this.#window, 0, WINDOW_BYTES, start);
    }
    return this.#window.subarray(start - this.#windowStart, this.position - this.#windowStart);
  }

  uint32 = () => this.bytes(4).readUInt32LE();
  uint64 = () => this.uint32() + this.uint32() * 2 ** 32;

  key(): string {
    const length = this.uint64();
    if (length > 2 ** 16) throw new Unfamiliar();
    return this.bytes(length).toString();
  }

  value(): string | number | true {
    const type = this.uint32();
    if (type === UINT32) return this.uint32();
    if (type === INT32) return this.bytes(4).readInt32LE();
    if (type === FLOAT32) return this.bytes(4).readFloatLE();
    if (type === STRING) {
      const length = this.uint64();
      if (length <= WINDOW_BYTES) return this.bytes(length).toString();
      this.skip(length);
    } else if (type === ARRAY) this.skipValues(this.uint32(), this.uint64());
    else this.skipValues(type, 1);
    return true;
  }

  skipValues(type: number, count: number): void {
    const each = VALUE_BYTES[type];
    if (each) this.skip(each * count);
    else if (type === STRING) for (let left = count; left > 0; left--) this.skip(this.uint64());
    else throw new Unfamiliar();
  }
}

/** A type's name tells its bits, less those of its scales. These add them for the common types. */
const BITS: Record<string, number> = { Q4_0: 4.5, Q4_K: 4.5, Q5_0: 5.5, Q5_K: 5.5, Q6_K: 6.5625, Q8_0: 8.5 };

function bitsPerValue(type: number): number {
  const name = GGMLQuantizationType[type] ?? "";
  return BITS[name] ?? Number(name.match(/\d+/)?.[0] ?? 0);
}

export interface GgufHeader {
  /** Strings and 32-bit numbers. Any other key, such as an array's, has `true`. */
  metadata: Map<string, string | number | true>;
  /** Each shape has its outermost dimension first, as in safetensors. */
  tensors: Map<string, number[]>;
}

/** Fills `found`, and gives the least that the file must hold. It errs low, so as to refuse no whole file. */
function readInto(found: GgufHeader, header: Header): number {
  if (![2, 3].includes(header.uint32())) throw new Unfamiliar();
  const [tensors, keys] = [header.uint64(), header.uint64()];
  for (let left = keys; left > 0; left--) found.metadata.set(header.key(), header.value());
  const alignment = Number(found.metadata.get("general.alignment") ?? 32) || 1;
  let dataEnd = 0;
  for (let left = tensors; left > 0; left--) {
    const [name, shape] = [header.key(), [] as number[]];
    for (let dimensions = header.uint32(); dimensions > 0; dimensions--) shape.push(header.uint64());
    found.tensors.set(name, shape.reverse());
    const [type, offset] = [header.uint32(), header.uint64()];
    dataEnd = Math.max(dataEnd, offset + Math.floor((valueCount(shape) * bitsPerValue(type)) / 8));
  }
  return tensors === 0 ? header.position : Math.ceil(header.position / alignment) * alignment + dataEnd;
}

/** Refuses a file that is no GGUF or is shorter than its header says, before it is hashed or loaded. */
export function checkGguf(path: string): GgufHeader {
  const found: GgufHeader = { metadata: new Map(), tensors: new Map() };
  const file = openSync(path, "r");
  const header = new Header(file, fstatSync(file).size);
  const cutShort = (how: string) =>
    new DocotError(`${path} is truncated, not a whole GGUF: ${how}.`, "Delete it, and copy or download it again.");
  try {
    if (!"GGUF".startsWith(header.bytes(Math.min(4, header.size)).toString()))
      throw new DocotError(`${path} is not a GGUF file.`, "For a safetensors checkpoint, give its folder.");
    const needed = readInto(found, header);
    if (needed > header.size) throw cutShort(`it has ${header.size} bytes, and its header describes ${needed}`);
  } catch (error) {
    if (error instanceof EndOfFile) throw cutShort(`its ${header.size} bytes end inside the header`);
    // llama.cpp may know a layout that this does not, and says so if not.
    if (!(error instanceof Unfamiliar)) throw error;
  } finally {
    closeSync(file);
  }
  return found;
}

const PART = /-(\d{5})-of-(\d{5})\.gguf$/;

/** All the files of the GGUF that `file` is, or is a part of, in order. llama.cpp finds the rest from the first. */
export function ggufParts(file: string): string[] {
  const [, part, count] = file.match(PART) ?? [];
  if (!(Number(part) >= 1 && Number(part) <= Number(count))) return [file];
  return Array.from({ length: Number(count) }, (_, index) =>
    file.replace(PART, `-${String(index + 1).padStart(5, "0")}-of-${count}.gguf`),
  );
}
