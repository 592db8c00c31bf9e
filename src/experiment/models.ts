import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Engine } from "../engines/engine.js";
import type { EngineOptions } from "../engines/llama/settings.js";
import type { RunOptions } from "../events.js";
import { familyStages } from "../models/catalogue.js";
import { type ModelReference, parseModelReference } from "../models/reference.js";
import { resolveWeights } from "../models/resolve.js";
import { roughParameters } from "../models/size.js";

export interface ModelUnderTest {
  name: string;
  /** As the user wrote it. */
  given: string;
  source: string;
  roughParameters(): Promise<number>;
  /** Fetches whatever the model needs, and gives the function that loads it. */
  prepare(): Promise<() => Promise<Engine>>;
}

/** Checkpoints often share a name, as sft/final and dpo/final do. Those get their parent folder as well. */
function distinctName(reference: ModelReference, all: ModelReference[]): string {
  const clashes = all.some((other) => other.name === reference.name && other.source !== reference.source);
  return clashes ? `${basename(dirname(reference.source)).replace(/^hf:/, "")}/${reference.name}` : reference.name;
}

/** A path of the same name comes first, as it does for single models. */
export const isFamily = (text: string) => familyStages(text).length > 0 && !existsSync(text.replace(/:.*/, ""));

/** Chooses an engine for each model of a spec. Native code is loaded only when one is opened. */
export function modelsOf(spec: EngineOptions & { models: string[] }, options: RunOptions): ModelUnderTest[] {
  const given = [...new Set(spec.models.flatMap((text) => (isFamily(text) ? familyStages(text) : text)))];
  return given.map(parseModelReference).map((reference, index, all) => ({
    given: given[index] ?? reference.source,
    name: distinctName(reference, all),
    source: reference.source,
    roughParameters: () => roughParameters(reference, options),
    async prepare() {
      const weights = await resolveWeights(reference, options);
      return async () => (await import("../engines/llama/engine.js")).openLlamaEngine(weights, spec, options);
    },
  }));
}
