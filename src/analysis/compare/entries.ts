import type { Stage } from "../../engines/models/catalogue.js";
import { cellKey } from "../../store/trial.js";
import { type CellReport, reportCell } from "../cell-report.js";
import type { CellObservations, ObservedRun } from "../observations.js";
import type { StrictRule } from "../options.js";
import { type CellFilter, selectCells } from "../select.js";
import { stageOf } from "./order.js";

/** One cell of one run folder. */
export interface Entry {
  /** The model's label or name, with its folder if two folders hold the same cell. */
  name: string;
  stage: Stage | null;
  step: number | null;
  run: ObservedRun;
  cell: CellObservations;
  report: CellReport;
}

export const modelEntryOf = ({ run, cell }: Pick<Entry, "run" | "cell">) =>
  run.manifest.models.find(({ name }) => name === cell.id.model);

export const CHECKPOINT = /(?:checkpoint|ckpt|step|epoch|iter)[-_ ]?(\d+)/i;

/** As recorded, or else from the name. */
export function stepOf(found: Pick<Entry, "run" | "cell">): number | null {
  const step = modelEntryOf(found)?.step ?? found.cell.id.model.match(CHECKPOINT)?.[1];
  return step === undefined ? null : Number(step);
}

/** Only the cells that pass the filter are analysed, but names and stages are settled among all. */
export function entriesOf(runs: ObservedRun[], rule: StrictRule, filter: CellFilter): Entry[] {
  const all = runs.flatMap((run) => run.cells.filter(({ items }) => items.size > 0).map((cell) => ({ run, cell })));
  const shown = (one: (typeof all)[number]) => modelEntryOf(one)?.label ?? one.cell.id.model;
  const keys = all.map((one) => cellKey({ ...one.cell.id, model: shown(one) }));
  const clashing = new Set(all.filter((_, index) => keys.indexOf(keys[index] as string) < index).map(shown));
  const models = all.map(({ cell }) => cell.id.model);
  return selectCells(all, ({ cell }) => cell.id, filter).map(({ run, cell }) => {
    const { model } = cell.id;
    const label = shown({ run, cell });
    const name = clashing.has(label) ? `${label} (${label === model ? run.folder : `${model}, ${run.folder}`})` : label;
    const stage = stageOf(name, modelEntryOf({ run, cell }), models);
    return { name, stage, step: stepOf({ run, cell }), run, cell, report: reportCell(cell, rule) };
  });
}
