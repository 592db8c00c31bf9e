// Finds the model that made a run folder's trials again.

import { resolve } from "node:path";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { flagOf } from "../../base/fields.js";
import { addressesOf } from "../../engines/http/entry.js";
import { isLabelled, unlabelled } from "../../run/lineup.js";
import { type ModelUnderTest, oneModel } from "../../run/models.js";
import { parseModelSettings } from "../../run/spec/spec.js";
import type { Manifest, StoredModel } from "../../store/manifest.js";
import type { StepsOptions } from "./choose.js";

export const SAY_WHERE = "Give --model-at with the file, folder or server's URL that has the run's model.";

const placeOf = (key: string) => (key === "models" ? "--model-at" : flagOf(key));

export async function runsModel(
  { spec }: Manifest,
  { name, source }: StoredModel,
  options: StepsOptions,
  runOptions: RunOptions,
): Promise<ModelUnderTest> {
  const { workers, threads, sequences, context = spec.context, gpu, nativeConfig, plain, modelAt } = options;
  const engine = { workers, threads, sequences, context, gpu, nativeConfig, plain };
  const listed = () => parseModelSettings({ models: spec.models }, () => "The manifest's spec.models").models;
  const isServed = source.startsWith("server:");
  const local = isServed ? [] : listed().filter(isLabelled);
  const ownBase = local.find(({ model }) => typeof model === "string" && source.startsWith(resolve(model)))?.base;
  const base = options.base ?? ownBase ?? spec.base;
  // The caller says how much room rollouts need, so none is added for thinking.
  const settings = parseModelSettings({ ...engine, base, models: modelAt ?? source, thinking: "off" }, placeOf);

  if (modelAt !== undefined) return oneModel(settings.models[0] ?? modelAt, settings, runOptions);
  if (!isServed)
    return oneModel(source, settings, runOptions).catch((error) => {
      if (!(error instanceof DocotError)) throw error;
      throw new DocotError(`${name} is no longer at ${source}.`, SAY_WHERE);
    });

  // Only the latest command's addresses are recorded, and one that names no model has to be asked.
  let unreachable: unknown;
  for (const entry of listed().map(unlabelled)) {
    if (typeof entry === "string" || !source.startsWith(`server:${addressesOf(entry).model ?? ""}`)) continue;
    const model = await oneModel(entry, settings, runOptions).catch((error) => {
      unreachable ??= error;
    });
    if (model?.source === source) return model;
  }
  throw unreachable ?? new DocotError(`The run folder does not say where ${name} is served.`, SAY_WHERE);
}
