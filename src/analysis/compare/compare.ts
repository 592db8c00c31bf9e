import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { DocotError } from "../../base/errors.js";
import { COT } from "../../design/arms.js";
import type { Stage } from "../../engines/models/catalogue.js";
import type { CellReport } from "../cell-report.js";
import type { ObservedRun } from "../observations.js";
import { type ReportOptions, type StrictRule, strictRule } from "../options.js";
import { type CellFilter, passes } from "../select.js";
import { observeResults } from "../settling/up-to-stops.js";
import { sumOf } from "../stats/clusters.js";
import { holm } from "../stats/holm.js";
import { type Confound, confoundsOf } from "./confounds.js";
import { type Difference, differencesBetween } from "./differences.js";
import { type Entry, entriesOf } from "./entries.js";
import { inUsersOrder } from "./order.js";
import { sharedByAll, sharedItems } from "./shared-items.js";

export interface ComparedCell
  extends Pick<CellReport, "model" | "task" | "shots" | "items" | "sizes" | "stopped" | "verdicts" | "warnings"> {
  /** Its row in the table: the model or the number of shots. */
  label: string;
  folder: string;
  stage: Stage | null;
  /** In `cot`, as in the paper. */
  accuracy: number | null;
  /** Trials that have failed or not run. */
  unfinished: number;
}

/** The cells of one task. */
export interface Series {
  task: string;
  cells: ComparedCell[];
  /** Items that all the cells have. */
  sharedItems: number;
  confounds: Confound[];
  /** Each cell against the one before it, and the last against the first. */
  steps: { from: string; to: string; sharedItems: number; differences: Difference[] }[];
}

/** The paper's Table 5 (models, at one number of shots) or Table 4 (shots, for one model). */
export interface ComparisonTable {
  by: "model" | "shots";
  title: string;
  rows: string[];
  series: Series[];
}

export interface Comparison extends StrictRule {
  format: 1;
  /** How many p-values are corrected together. */
  tests: number;
  tables: ComparisonTable[];
}

const distinct = <T>(values: T[]) => [...new Set(values)];
const labelOf = (entry: Entry, by: ComparisonTable["by"]) =>
  by === "model" ? entry.name : `${entry.cell.id.shots}-shot`;

/** Two stopped runs can be paired only along one order of the items: then the earlier stop ends both. */
function refuseUnlikeOrders(from: Entry, to: Entry): void {
  if (!from.cell.stopped || !to.cell.stopped || from.run.manifest.spec.seed === to.run.manifest.spec.seed) return;
  throw new DocotError(
    `${from.name} and ${to.name} both stopped early on ${to.cell.id.task}, with different seeds, so no interval on their difference is valid.`,
    "Complete one of them, by its own command without --until-settled, or run both with one --seed.",
  );
}

function seriesOf(task: string, entries: Entry[], by: ComparisonTable["by"], alpha: number): Series {
  const pairs = entries.slice(1).map((to, index) => [entries[index] as Entry, to] as const);
  if (entries.length > 2) pairs.push([entries[0] as Entry, entries.at(-1) as Entry]);
  const shared = sharedByAll(entries);
  return {
    task,
    cells: entries.map((entry) => {
      const { model, shots, items, arms, sizes, stopped, verdicts, warnings } = entry.report;
      const about = { label: labelOf(entry, by), folder: entry.run.folder, model, stage: entry.stage, task, shots };
      const unfinished = sumOf(Object.values(arms), (arm) => (arm ? arm.pending + arm.failed : 0));
      return {
        ...about,
        items,
        accuracy: arms[COT.name]?.accuracy ?? null,
        unfinished,
        sizes,
        stopped,
        verdicts,
        warnings,
      };
    }),
    sharedItems: shared.length,
    confounds: entries.length > 1 ? confoundsOf(entries, by, shared) : [],
    steps: pairs.map(([from, to]) => {
      refuseUnlikeOrders(from, to);
      const items = sharedItems(from, to);
      const differences = differencesBetween(from, to, items, alpha);
      return { from: labelOf(from, by), to: labelOf(to, by), sharedItems: items.length, differences };
    }),
  };
}

/** `entries` are in the order of the rows. Gives nothing if no task has two of them. */
function tableOf(by: ComparisonTable["by"], title: string, entries: Entry[], alpha: number): ComparisonTable[] {
  const ofTask = (task: string) => entries.filter(({ cell }) => cell.id.task === task);
  const tasks = distinct(entries.map(({ cell }) => cell.id.task));
  if (tasks.length === entries.length) return [];
  const rows = distinct(entries.map((entry) => labelOf(entry, by)));
  return [{ by, title, rows, series: tasks.map((task) => seriesOf(task, ofTask(task), by, alpha)) }];
}

function tablesOf(entries: Entry[], chosenOrder: string[] | undefined, alpha: number): ComparisonTable[] {
  const models = distinct(entries.map(({ name }) => name)).map((name) => entries.find((e) => e.name === name) as Entry);
  const place = ({ cell }: Entry) => chosenOrder?.indexOf(cell.id.model) ?? 0;
  const names = (chosenOrder ? models.sort((a, b) => place(a) - place(b)) : inUsersOrder(models)).map((m) => m.name);
  const shots = distinct(entries.map(({ cell }) => cell.id.shots)).sort((a, b) => a - b);
  const at = (name: string, count: number) => entries.filter((e) => e.name === name && e.cell.id.shots === count);
  return [
    ...shots.flatMap((count) => {
      const rows = names.flatMap((name) => at(name, count));
      return tableOf("model", `Models, ${count}-shot`, rows, alpha);
    }),
    ...names.flatMap((name) => {
      const rows = shots.flatMap((count) => at(name, count));
      return tableOf("shots", `Shots, ${name}`, rows, alpha);
    }),
  ];
}

/** Compares the models, and the numbers of shots, that these run folders hold. */
export function compareRuns(folders: string[], options: ReportOptions & CellFilter = {}): Comparison {
  const runs: ObservedRun[] = [];
  try {
    for (const folder of new Map(folders.map((folder) => [resolve(folder), folder])).values())
      runs.push(observeResults(folder, options.reread, (trial) => passes(trial, options)));
    const [own, ...others] = runs.map(({ manifest }) => strictRule({}, manifest.spec));
    const rule = strictRule(options, others.every((other) => isDeepStrictEqual(other, own)) ? own : {});
    const entries = entriesOf(runs, rule, options);
    const tables = tablesOf(entries, options.models, rule.alpha);
    if (tables.length === 0) {
      const held = entries.map(({ name, cell: { id } }) => `${name} on ${id.task}, ${id.shots}-shot`);
      throw new DocotError(
        `There is nothing to compare in ${held.join("; ") || "empty runs"}.`,
        "Give runs of one task that differ only in the model, or only in the shots.",
      );
    }
    const all = tables.flatMap(({ series }) =>
      series.flatMap(({ steps }) => steps.flatMap((step) => step.differences)),
    );
    for (const [index, p] of holm(all.map(({ p }) => p)).entries()) (all[index] as Difference).correctedP = p;
    return { format: 1, ...rule, tests: all.length, tables };
  } finally {
    for (const { log } of runs) log.close();
  }
}
