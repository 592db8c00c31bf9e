import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toHalf } from "../../src/engines/models/convert/quantise.js";
import { writeFiles } from "./checkpoint-files.js";

export function safetensors(tensors, dtype) {
  const narrow = {
    F16: (values) => Uint16Array.from(values, toHalf),
    BF16: (values) => Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16),
  };
  const header = { __metadata__: { format: "pt" } };
  let offset = 0;
  const data = tensors.map(([name, { shape, values }]) => {
    const bytes = Buffer.from((narrow[dtype]?.(values) ?? values).buffer);
    header[name] = { dtype, shape, data_offsets: [offset, offset + bytes.length] };
    offset += bytes.length;
    return bytes;
  });
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...data]);
}

export function writeTensors(folder, byName, { dtype, shards }) {
  const tensors = Object.entries(byName);
  const shardOf = (index) =>
    shards === 1 ? "model.safetensors" : `model-0000${(index % shards) + 1}-of-0000${shards}.safetensors`;
  for (let shard = 0; shard < shards; shard++) {
    writeFileSync(
      join(folder, shardOf(shard)),
      safetensors(
        tensors.filter((_, index) => index % shards === shard),
        dtype,
      ),
    );
  }
  if (shards > 1)
    writeFiles(folder, {
      "model.safetensors.index.json": {
        metadata: {},
        weight_map: Object.fromEntries(tensors.map(([name], index) => [name, shardOf(index)])),
      },
    });
}
