import { MissingOffline } from "../base/download.js";
import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { cachePath } from "../base/home.js";
import { taskLabel } from "../tasks/entries.js";
import { loadTasks } from "../tasks/registry.js";
import type { ModelUnderTest } from "./models.js";
import type { FullSpec } from "./spec/spec.js";

/** Names all that an offline run lacks, so that one trip to a machine with a network is enough. */
export async function everythingMissing(
  spec: FullSpec,
  models: ModelUnderTest[],
  { offline }: RunOptions,
): Promise<DocotError> {
  const needs = [
    ...spec.tasks.map((task) => ({ name: taskLabel(task), get: () => loadTasks([task], spec, { offline }) })),
    ...models.map((model) => ({ name: model.given, get: model.prepare })),
  ];
  const missing: string[] = [];
  for (const { name, get } of needs)
    await get().catch((error) => error instanceof MissingOffline && missing.push(name));
  return new DocotError(
    `${cachePath()} lacks ${missing.join(", ")}, and --offline or HF_HUB_OFFLINE is set.`,
    `Run "docot pull ${missing.join(" ")}" with a network and copy that folder here; a data set can also be added with "docot pull <task> --from FILE_OR_FOLDER".`,
  );
}
