import { DocotError } from "../base/errors.js";
import { didYouMean } from "../base/nearest.js";
import type { CellId } from "../store/trial.js";
import type { ObservedRun } from "./observations.js";
import { observeResults } from "./settling/up-to-stops.js";

/** Only the cells of these models, tasks and numbers of shots. Default: all. */
export interface CellFilter {
  models?: string[];
  tasks?: string[];
  shots?: (string | number)[];
}

const conditions = ({ models, tasks, shots }: CellFilter) =>
  [
    { key: "model", values: models },
    { key: "task", values: tasks },
    { key: "shots", values: shots?.map(String) },
  ] as const;

export const passes = (id: CellId, filter: CellFilter) =>
  conditions(filter).every(({ key, values }) => values?.includes(String(id[key])) ?? true);

/** A name that matches nothing is refused, since it is likely misspelt. */
export function refuseUnknown(kind: string, names: string[] | undefined, held: Set<string>): void {
  const missing = names?.find((name) => !held.has(name));
  if (missing === undefined) return;
  const guess = kind === "shots" ? "" : didYouMean(missing, held);
  throw new DocotError(`No cell has the ${kind} "${missing}".`, `${guess}Use one of: ${[...held].join(", ")}.`);
}

export function selectCells<T>(cells: T[], idOf: (cell: T) => CellId, filter: CellFilter): T[] {
  for (const { key, values } of conditions(filter))
    refuseUnknown(key, values, new Set(cells.map((cell) => String(idOf(cell)[key]))));
  return cells.filter((cell) => passes(idOf(cell), filter));
}

/** As `observeResults`, with only the cells that pass the filter. */
export function observeSelected(folder: string, filter: CellFilter & { reread?: boolean }): ObservedRun {
  const run = observeResults(folder, filter.reread, (trial) => passes(trial, filter));
  try {
    const cells = selectCells(run.cells, ({ id }) => id, filter);
    if (cells.length > 0 || run.cells.length === 0) return { ...run, cells };
    const held = run.cells.map(({ id }) => `${id.model} on ${id.task}, ${id.shots}-shot`);
    throw new DocotError(
      "No cell has that model, task and number of shots together.",
      `There are: ${held.join("; ")}.`,
    );
  } catch (error) {
    run.log.close();
    throw error;
  }
}
