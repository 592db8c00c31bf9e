import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { DocotError } from "../../../base/errors.js";
import { readJsonFile } from "../../../base/json-file.js";
import { parseJson } from "../../../base/parse-json.js";
import { fromHalf } from "./quantise.js";
import { cannotConvert } from "./refusal.js";

const VALUE_BYTES = { BF16: 2, F16: 2, F32: 4 };
const MOST_HEADER_BYTES = 100e6;
const COPY_AGAIN = "Copy or download the checkpoint again.";
export const SHARD_INDEX = "model.safetensors.index.json";

/** The file is missing, or ends before its header says. It may still be being written. */
export class CutShort extends DocotError {}

export interface SourceTensor {
  name: string;
  file: string;
  dtype: keyof typeof VALUE_BYTES;
  shape: number[];
  offset: number;
}

const count = z.int().nonnegative();
const headerSchema = z.record(
  z.string(),
  z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) }),
);

export const valueCount = (shape: number[]) => shape.reduce((product, size) => product * size, 1);

function parseHeader(bytes: Buffer) {
  try {
    const { __metadata__, ...tensors } = parseJson(bytes.toString()) as Record<string, unknown>;
    return headerSchema.parse(tensors);
  } catch {
    return undefined;
  }
}

export async function listFile(file: string): Promise<SourceTensor[]> {
  const damaged = (Kind = DocotError) => new Kind(`${file} is not a whole safetensors file.`, COPY_AGAIN);
  if (!existsSync(file)) throw new CutShort(`${file} is missing.`, COPY_AGAIN);
  const handle = await open(file);
  try {
    const { size } = await handle.stat();
    const headerBytes = Number((await handle.read(Buffer.alloc(8), 0, 8, 0)).buffer.readBigUInt64LE());
    if (headerBytes > MOST_HEADER_BYTES) throw damaged();
    if (headerBytes > size - 8) throw damaged(CutShort);
    const header = parseHeader((await handle.read(Buffer.alloc(headerBytes), 0, headerBytes, 8)).buffer);
    if (!header) throw damaged();

    return Object.entries(header).map(
      ([
        name,
        {
          dtype,
          shape,
          data_offsets: [start, end],
        },
      ]) => {
        if (dtype !== "BF16" && dtype !== "F16" && dtype !== "F32")
          throw cannotConvert(file, `${name} is ${dtype}, not BF16, F16 or F32`);
        if (end - start !== valueCount(shape) * VALUE_BYTES[dtype]) throw damaged();
        if (8 + headerBytes + end > size) throw damaged(CutShort);
        return { name, file, dtype, shape, offset: 8 + headerBytes + start };
      },
    );
  } finally {
    await handle.close();
  }
}

/** Which shard holds each tensor. */
export function readShardIndex(folder: string): Record<string, string> {
  const schema = z.object({ weight_map: z.record(z.string(), z.string()) });
  return readJsonFile(join(folder, SHARD_INDEX), schema, COPY_AGAIN).weight_map;
}

/** Every tensor of a checkpoint, sharded or not. As in transformers, a single file wins over an index. */
export async function listTensors(folder: string): Promise<SourceTensor[]> {
  const single = join(folder, "model.safetensors");
  if (existsSync(single)) return listFile(single);
  const shardOf = readShardIndex(folder);
  const tensors: SourceTensor[] = [];
  for (const shard of new Set(Object.values(shardOf))) {
    const listed = await listFile(join(folder, basename(shard)));
    tensors.push(...listed.filter(({ name }) => shardOf[name] === shard));
  }
  return tensors;
}

let halfValues: Float32Array | undefined;

function widen(dtype: SourceTensor["dtype"], bytes: ArrayBuffer): Float32Array {
  if (dtype === "F32") return new Float32Array(bytes);
  const halves = new Uint16Array(bytes);
  const values = new Float32Array(halves.length);
  if (dtype === "BF16") {
    const bits = new Uint32Array(values.buffer);
    for (let i = 0; i < halves.length; i++) bits[i] = (halves[i] as number) << 16;
  } else {
    halfValues ??= Float32Array.from({ length: 2 ** 16 }, (_, bits) => fromHalf(bits));
    for (let i = 0; i < halves.length; i++) values[i] = halfValues[halves[i] as number] as number;
  }
  return values;
}

/** A tensor's values in order, `chunkValues` at a time. */
export async function* readValues(
  { file, dtype, shape, offset }: SourceTensor,
  chunkValues: number,
): AsyncGenerator<Float32Array> {
  const handle = await open(file);
  try {
    const total = valueCount(shape);
    for (let start = 0; start < total; start += chunkValues) {
      const bytes = new Uint8Array(Math.min(chunkValues, total - start) * VALUE_BYTES[dtype]);
      const { bytesRead } = await handle.read(bytes, 0, bytes.length, offset + start * VALUE_BYTES[dtype]);
      if (bytesRead !== bytes.length)
        throw new DocotError(`${file} changed while it was read.`, "Wait until it is saved, and try again.");
      yield widen(dtype, bytes.buffer);
    }
  } finally {
    await handle.close();
  }
}
