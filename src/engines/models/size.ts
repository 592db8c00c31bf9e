import type { RunOptions } from "../../base/events.js";
import { baseOf } from "./adapter/base.js";
import { catalogueEntryOf } from "./catalogue.js";
import { type ModelFiles, modelFiles } from "./model-files.js";
import type { ModelReference } from "./reference.js";

const CHECKPOINT_BITS = 16;

/** From a name such as model-Q4_K_M.gguf or F16/model.gguf. Block scales add about half a bit. */
function bitsPerWeight(name: string): number {
  const [, kind = "Q", bits = "8"] = name.match(/(?<![a-z])(I?Q|B?F)(\d\d?)(?=[-_./\\]|$)/i) ?? [];
  return Number(bits) + (/q/i.test(kind) ? 0.5 : 0);
}

/** The size of the GGUF that would be loaded. For a checkpoint it is an estimate. */
export function ggufBytes(model: ModelFiles): number {
  return model.kind !== "checkpoint"
    ? model.bytes
    : Math.round((model.bytes * bitsPerWeight(model.quant)) / CHECKPOINT_BITS);
}

/** Roughly how many parameters a model has, from the sizes of its files. It downloads no weights. */
export async function roughParameters(reference: ModelReference, options: RunOptions): Promise<number> {
  const model = await modelFiles(reference, options);
  const baseReference = await baseOf(model, reference, options);
  const listed = baseReference && catalogueEntryOf(baseReference.source);
  if (listed) return listed.parameters;
  const { kind, files, bytes } = baseReference ? await modelFiles(baseReference, options) : model;
  return (8 * bytes) / (kind === "gguf" ? bitsPerWeight(files[0] as string) : CHECKPOINT_BITS);
}
