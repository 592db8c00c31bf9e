import { DocotError } from "../errors.js";
import type { CellId } from "../store/trial.js";

export interface CellFilter {
  models?: string[];
  tasks?: string[];
  shots?: (string | number)[];
}

/** The cells that pass the filter. A name that matches none is refused, since it is likely misspelt. */
export function selectCells<T>(cells: T[], idOf: (cell: T) => CellId, { models, tasks, shots }: CellFilter): T[] {
  const wanted = [
    { key: "model", values: models },
    { key: "task", values: tasks },
    { key: "shots", values: shots?.map(String) },
  ] as const;
  for (const { key, values } of wanted) {
    const held = new Set(cells.map((cell) => String(idOf(cell)[key])));
    const missing = values?.find((value) => !held.has(value));
    if (missing !== undefined)
      throw new DocotError(`No cell has the ${key} "${missing}".`, `Use one of: ${[...held].join(", ")}.`);
  }
  return cells.filter((cell) => wanted.every(({ key, values }) => values?.includes(String(idOf(cell)[key])) ?? true));
}
