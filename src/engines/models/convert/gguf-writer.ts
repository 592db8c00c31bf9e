import { randomUUID } from "node:crypto";
import { createWriteStream, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import {
  GGMLFileQuantizationType,
  GGMLQuantizationType,
  type GGUFTypedMetadata,
  GGUFValueType,
  serializeGgufMetadata,
} from "@huggingface/gguf";
import { encodedBytes, type TensorType } from "./quantise.js";
import { valueCount } from "./safetensors.js";

export type Metadata = Record<string, { value: unknown; type: GGUFValueType; subType?: GGUFValueType }>;

export const text = (value: string) => ({ value, type: GGUFValueType.STRING });
export const whole = (value: number) => ({ value, type: GGUFValueType.UINT32 });
export const real = (value: number) => ({ value, type: GGUFValueType.FLOAT32 });
export const flag = (value: boolean) => ({ value, type: GGUFValueType.BOOL });
export const flags = (value: boolean[]) => ({ value, type: GGUFValueType.ARRAY, subType: GGUFValueType.BOOL });
export const texts = (value: string[]) => ({ value, type: GGUFValueType.ARRAY, subType: GGUFValueType.STRING });
export const reals = (value: number[]) => ({ value, type: GGUFValueType.ARRAY, subType: GGUFValueType.FLOAT32 });
export const integers = (value: number[]) => ({ value, type: GGUFValueType.ARRAY, subType: GGUFValueType.INT32 });

export interface OutputTensor {
  name: string;
  /** Outermost dimension first, as in safetensors. */
  shape: number[];
  type: TensorType;
  data(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

const ALIGNMENT = 32;
const padding = (length: number) => Buffer.alloc((ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT);
const dataBytes = ({ type, shape }: OutputTensor) => encodedBytes(type, valueCount(shape));
const uint32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);

function header(metadata: Metadata, tensors: OutputTensor[], quant: TensorType): Buffer {
  const all = {
    version: whole(3),
    tensor_count: { value: BigInt(tensors.length), type: GGUFValueType.UINT64 },
    ...metadata,
    "general.file_type": whole(GGMLFileQuantizationType[quant]),
    "general.quantization_version": whole(2),
  };
  // The library writes no tensor table, so its own padding is turned off and the table follows here.
  const parts = [serializeGgufMetadata(all as unknown as GGUFTypedMetadata, { alignment: 1 })];
  let offset = 0;
  for (const tensor of tensors) {
    const name = Buffer.from(tensor.name);
    parts.push(uint64(name.length), name, uint32(tensor.shape.length), ...tensor.shape.toReversed().map(uint64));
    parts.push(uint32(GGMLQuantizationType[tensor.type]), uint64(offset));
    offset += dataBytes(tensor) + padding(dataBytes(tensor)).length;
  }
  const bytes = Buffer.concat(parts);
  return Buffer.concat([bytes, padding(bytes.length)]);
}

/** Streams a GGUF to disk, holding one chunk of one tensor at a time. `path` appears only once it is whole. */
export async function writeGguf(
  path: string,
  model: { metadata: Metadata; tensors: OutputTensor[]; quant: TensorType },
  options: { onProgress?(done: number, total: number): void; signal?: AbortSignal },
): Promise<void> {
  const total = model.tensors.reduce((sum, tensor) => sum + dataBytes(tensor), 0);
  let done = 0;
  async function* contents() {
    yield header(model.metadata, model.tensors, model.quant);
    for (const tensor of model.tensors) {
      for await (const chunk of tensor.data()) {
        yield chunk;
        done += chunk.length;
        options.onProgress?.(done, total);
      }
      yield padding(dataBytes(tensor));
    }
  }
  const part = `${path}.${randomUUID()}.part`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    await pipeline(contents, createWriteStream(part), { signal: options.signal });
    renameSync(part, path);
  } finally {
    rmSync(part, { force: true });
  }
}
