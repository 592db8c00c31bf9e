import { mkdirSync } from "node:fs";
import { randomFor } from "../../src/base/random.js";
import { writeFiles } from "./checkpoint-files.js";
import { safetensors } from "./checkpoint-tensors.js";

function randomMatrix(seed, name, shape) {
  const random = randomFor(seed, "adapter", name, "weights");
  return { shape, values: Float32Array.from({ length: shape[0] * shape[1] }, () => (random.below(127) - 63) / 512) };
}

/** Writes a random PEFT adapter for every projection among a checkpoint's `tensors`, and gives its matrices. */
export function writeAdapter(
  folder,
  tensors,
  { seed = 0, config = {}, rankOf = (_module) => 4, more = {}, files = {} },
) {
  const matrices = {};
  for (const [name, { shape }] of Object.entries<{ shape: number[] }>(tensors)) {
    const module = name.match(/^(.*_proj)\.weight$/)?.[1];
    if (!module) continue;
    const [prefix, rank] = [`base_model.model.${module}`, rankOf(module)];
    matrices[`${prefix}.lora_A.weight`] = randomMatrix(seed, `${module} A`, [rank, shape[1]]);
    matrices[`${prefix}.lora_B.weight`] = randomMatrix(seed, `${module} B`, [shape[0], rank]);
  }
  mkdirSync(folder, { recursive: true });
  writeFiles(folder, {
    "adapter_config.json": { peft_type: "LORA", r: 4, lora_alpha: 8, ...config },
    "adapter_model.safetensors": safetensors(Object.entries({ ...matrices, ...more }), "BF16"),
    ...files,
  });
  return matrices;
}

/** The checkpoint's tensors with scale × B·A added. */
export function merged(tensors, matrices, scaleOf) {
  return Object.fromEntries(
    Object.entries<{ shape: number[]; values: Float32Array }>(tensors).map(([name, { shape, values }]) => {
      const module = name.replace(/\.weight$/, "");
      const [a, b] = ["A", "B"].map((half) => matrices[`base_model.model.${module}.lora_${half}.weight`]);
      if (!a) return [name, { shape, values }];
      const [[rank, width], scale] = [a.shape, scaleOf(module)];
      const withChange = (value, index) => {
        let change = 0;
        for (let k = 0; k < rank; k++)
          change += b.values[Math.floor(index / width) * rank + k] * a.values[k * width + (index % width)];
        return value + scale * change;
      };
      return [name, { shape, values: values.map(withChange) }];
    }),
  );
}
