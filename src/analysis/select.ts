import { DocotError } from "../base/errors.js";
import { didYouMean } from "../base/nearest.js";
import type { ConditionId } from "../design/trial.js";
import { inReadingOrder } from "./compare/order.js";
import type { ObservedRun } from "./observations.js";
import type { ConditionFilter } from "./options.js";
import { observeResults } from "./settling/up-to-stops.js";

const criteria = ({ models, tasks, shots }: ConditionFilter) =>
  [
    { key: "model", values: models },
    { key: "task", values: tasks },
    { key: "shots", values: shots?.map(String) },
  ] as const;

export const passes = (id: ConditionId, filter: ConditionFilter) =>
  criteria(filter).every(({ key, values }) => values?.includes(String(id[key])) ?? true);

/** A name that matches nothing is refused, since it is likely misspelt. */
export function refuseUnknown(kind: string, names: string[] | undefined, held: Set<string>): void {
  const missing = names?.find((name) => !held.has(name));
  if (missing === undefined) return;
  const guess = kind === "shots" ? "" : didYouMean(missing, held);
  throw new DocotError(`No cell has the ${kind} "${missing}".`, `${guess}Use one of: ${[...held].join(", ")}.`);
}

export function selectConditions<T>(
  conditions: T[],
  idOf: (condition: T) => ConditionId,
  filter: ConditionFilter,
): T[] {
  for (const { key, values } of criteria(filter))
    refuseUnknown(key, values, new Set(conditions.map((condition) => String(idOf(condition)[key]))));
  return conditions.filter((condition) => passes(idOf(condition), filter));
}

/** As `observeResults`, with only the conditions that pass the filter, in the order in which they are shown. */
export function observeSelected(folder: string, filter: ConditionFilter & { reread?: boolean }): ObservedRun {
  const run = observeResults(folder, filter.reread, (trial) => passes(trial, filter));
  try {
    const conditions = selectConditions(run.conditions, ({ id }) => id, filter);
    if (conditions.length > 0 || run.conditions.length === 0) return inReadingOrder({ ...run, conditions });
    const held = run.conditions.map(({ id }) => `${id.model} on ${id.task}, ${id.shots}-shot`);
    throw new DocotError(
      "No cell has that model, task and number of shots together.",
      `There are: ${held.join("; ")}.`,
    );
  } catch (error) {
    run.log.close();
    throw error;
  }
}
