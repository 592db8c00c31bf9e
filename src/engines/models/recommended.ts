import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { RunOptions } from "../../base/events.js";
import { readJsonFile } from "../../base/json-file.js";
import type { SamplingSettings } from "../engine.js";
import { baseOf } from "./adapter/base.js";
import { checkGguf } from "./gguf-check.js";
import { modelFiles } from "./model-files.js";
import type { ModelReference } from "./reference.js";

// A GGUF holds 0.6 in single precision.
const rounded = (value: number) => Number(value.toPrecision(6));
const advice = z
  .object({
    do_sample: z.literal(true).optional(),
    temperature: z.number().positive().transform(rounded),
    top_p: z.number().positive().lt(1).transform(rounded).optional().catch(undefined),
    top_k: z.int().positive().optional().catch(undefined),
  })
  .transform(({ temperature, top_p: topP, top_k: topK }): SamplingSettings => ({ temperature, topP, topK }));

/** What a checkpoint's or an export's generation_config.json recommends. */
export function recommendedIn(folder: string): SamplingSettings | undefined {
  const file = join(folder, "generation_config.json");
  return existsSync(file) ? advice.safeParse(readJsonFile(file, z.unknown(), "Correct the file.")).data : undefined;
}

function recommendedByGguf(path: string): SamplingSettings | undefined {
  const { metadata } = checkGguf(path);
  const [temperature, top_p, top_k] = ["temp", "top_p", "top_k"].map((key) => metadata.get(`general.sampling.${key}`));
  return advice.safeParse({ temperature, top_p, top_k }).data;
}

/** How a model's makers would have it sampled, if its files say. An adapter that does not say follows its base. */
export async function recommendedSampling(
  reference: ModelReference,
  options: RunOptions,
): Promise<SamplingSettings | undefined> {
  const model = await modelFiles(reference, options);
  const { kind, folder, files } = model;
  const own = kind === "gguf" ? recommendedByGguf(join(folder, files[0] as string)) : recommendedIn(folder);
  const base = own ? undefined : await baseOf(model, reference, options);
  return base ? recommendedSampling(base, options) : own;
}
