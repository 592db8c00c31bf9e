import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { isServerUrl } from "../engines/http/entry.js";
import { unlabelled } from "../run/lineup.js";
import { type ModelEntry, type ModelSettings, modelsOf } from "../run/models.js";
import { parseSpec } from "../run/spec/spec.js";
import { readSpecFile } from "../run/spec/spec-file.js";
import { workloadsOf } from "../run/workloads.js";
import { expandSuite } from "../tasks/datasets/benchmarks.js";
import { isDatasetName } from "../tasks/datasets/datasets.js";
import { hubDataset, NAMES_A_DATASET } from "../tasks/datasets/hub-dataset.js";
import { pullDataset } from "../tasks/datasets/pull.js";
import { isHubDataset } from "../tasks/entries.js";
import { createTask, isBuiltIn } from "../tasks/registry.js";

const isLocal = (model: unknown) => typeof model === "string" && !isServerUrl(model);

async function pullModels(entries: ModelEntry[], options: RunOptions, settings: ModelSettings = {}): Promise<string[]> {
  const local = entries.filter((entry) => isLocal(unlabelled(entry)));
  const models = await modelsOf(local, settings, options);
  for (const model of models) await model.prepare();
  return models.map(({ name }) => name);
}

async function pullExperiment(file: string, from: string | undefined, options: RunOptions): Promise<string[]> {
  const { values, places } = readSpecFile(file, options);
  const spec = parseSpec(values, (key) => places.get(key) ?? `${file}: "${key}"`);
  const names = spec.tasks.filter((task) => typeof task === "string");
  const datasets = names.filter(isDatasetName).flatMap(expandSuite);
  for (const name of datasets) await pullDataset(name, { ...options, from });
  // Faults in the file are better found here than on the machine with no network.
  await workloadsOf(spec, { ...options, onEvent: undefined });
  return [
    ...datasets,
    ...names.filter(isHubDataset),
    ...(await pullModels([spec.models, spec.rewriter ?? []].flat(), options, { base: spec.base, every: spec.every })),
  ];
}

/** Puts a task, a model, or all that an experiment file needs into the cache. Gives the names of what is then ready. */
export async function pull(what: string, from: string | undefined, options: RunOptions): Promise<string[]> {
  if (/\.ya?ml$/i.test(what)) return pullExperiment(what, from, options);
  if (isDatasetName(what)) {
    // The tasks of a suite share their licence, which is shown once.
    for (const [at, name] of expandSuite(what).entries())
      await pullDataset(name, { ...options, from, onEvent: at === 0 ? options.onEvent : undefined });
    return [what];
  }
  if (NAMES_A_DATASET.test(what)) return [(await hubDataset(what, options)).name];
  if (isBuiltIn(what)) return [`${createTask(what, 0).name} (generated, so it needs no download)`];
  if (from !== undefined)
    throw new DocotError(
      `--from serves data sets, and "${what}" is none.`,
      "See `docot tasks`, or give the path to `docot run`.",
    );
  return pullModels([what], options);
}
