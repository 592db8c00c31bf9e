import { DocotError } from "../../../base/errors.js";
import { type TensorRole, tensorRoles } from "./architecture.js";
import type { ModelConfig } from "./config.js";
import type { OutputTensor } from "./gguf-writer.js";
import { canEncode, encode, Q8_BLOCK, type Quant, type TensorType } from "./quantise.js";
import { cannotConvert } from "./refusal.js";
import { ropeDivisors } from "./rope.js";
import { readValues, type SourceTensor } from "./safetensors.js";

const CHUNK_VALUES = 2 ** 20;

/** transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows. */
export function interleaveHalves(head: Float32Array, rowLength: number): Float32Array {
  const result = new Float32Array(head.length);
  const half = head.length / rowLength / 2;
  for (let row = 0; row < 2 * half; row++) {
    const from = (row % 2) * half + Math.floor(row / 2);
    result.set(head.subarray(from * rowLength, (from + 1) * rowLength), row * rowLength);
  }
  return result;
}

function outputTensor(
  source: SourceTensor,
  { target, shape, interleaved, shift }: TensorRole,
  headRows: number,
  quant: Quant,
): OutputTensor {
  const rowLength = shape.at(-1) as number;
  const type: TensorType = shape.length === 1 ? "F32" : rowLength % Q8_BLOCK === 0 ? quant : "F16";
  async function* data() {
    for await (const read of readValues(source, interleaved ? headRows * rowLength : CHUNK_VALUES)) {
      const values = shift ? read.map((value) => value + shift) : read;
      if (!canEncode(type, values)) {
        throw new DocotError(
          `${source.name} in ${source.file} has values that are not numbers, or too large for ${type}.`,
          "Check that training did not diverge.",
        );
      }
      yield encode(type, interleaved ? interleaveHalves(values, rowLength) : values);
    }
  }
  return { name: target, shape, type, data };
}

function ropeTensors({ ropeScaling, rope_theta, head_dim }: ModelConfig): OutputTensor[] {
  if (!ropeScaling) return [];
  const divisors = ropeDivisors(ropeScaling, rope_theta, head_dim);
  return [{ name: "rope_freqs.weight", shape: [divisors.length], type: "F32", data: () => [encode("F32", divisors)] }];
}

/** Maps a checkpoint's tensors to llama.cpp's. One that is missing, unknown or of the wrong shape is refused. */
export function convertTensors(
  folder: string,
  sources: SourceTensor[],
  config: ModelConfig,
  quant: Quant,
): OutputTensor[] {
  const byName = new Map(sources.map((source) => [source.name, source]));
  const tensors = tensorRoles(folder, [...byName.keys()], config).map((role) => {
    const source = byName.get(role.source) as SourceTensor;
    if (source.shape.join() !== role.shape.join()) {
      throw cannotConvert(
        folder,
        `${source.name} has the shape [${source.shape}], but config.json implies [${role.shape}]`,
      );
    }
    return outputTensor(source, role, config.head_dim, quant);
  });
  return [...ropeTensors(config), ...tensors];
}
