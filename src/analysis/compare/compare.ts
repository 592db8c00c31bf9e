import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { DocotError } from "../../base/errors.js";
import { type CellReport, reportCondition } from "../cell-report.js";
import type { ObservedRun } from "../observations.js";
import { type ReportOptions, type StrictRule, strictRule } from "../options.js";
import type { Report } from "../report.js";
import { passes, selectConditions } from "../select.js";
import { observeResults } from "../settling/up-to-stops.js";
import { holm } from "../stats/significance.js";
import type { Difference } from "./differences.js";
import { type Entry, placedIn } from "./entries.js";
import { inOrderOfSteps, inUsersOrder, trainingRuns } from "./order.js";
import { type Lineup, labelOf, lineupOf, type Series, type Step, seriesOf, type Varied } from "./series.js";

export interface CompareOptions extends ReportOptions {
  /** True if the models are steps of one training run, false if none are. Default: as their records and names say. */
  oneRun?: boolean;
}

/** The paper's Table 5 (models, at one number of shots) or Table 4 (shots, for one model). */
export interface ComparisonTable<S extends Lineup = Series> {
  by: Varied;
  title: string;
  rows: string[];
  series: S[];
}

export interface Comparison extends StrictRule, Pick<Report, "title" | "note"> {
  format: 1;
  /** How many p-values of all the `summary` lists are corrected together. */
  summaryTests: number;
  /** The same for `steps`. */
  tests: number;
  tables: ComparisonTable[];
}

const distinct = <T>(values: T[]) => [...new Set(values)];

function runsOf(entries: Entry[], oneRun: boolean | undefined): Entry[][] {
  if (oneRun === undefined) return trainingRuns(entries);
  return oneRun ? [entries] : entries.map((entry) => [entry]);
}

type LineUp<S> = (entries: Entry[], runs: Entry[][], by: Varied) => S;

/** `entries` are in the order of the rows. Gives nothing if no task has two of them. */
function tableOf<S extends Lineup>(
  by: Varied,
  title: string,
  entries: Entry[],
  lineUp: LineUp<S>,
  oneRun?: boolean,
): ComparisonTable<S>[] {
  const tasks = distinct(entries.map(({ condition }) => condition.id.task));
  if (tasks.length === entries.length) return [];
  const series = tasks.map((task) => {
    const ofTask = entries.filter(({ condition }) => condition.id.task === task);
    return lineUp(ofTask, runsOf(ofTask, by === "shots" || oneRun), by);
  });
  return [{ by, title, rows: distinct(entries.map((entry) => labelOf(entry, by))), series }];
}

function tablesOf<S extends Lineup>(
  entries: Entry[],
  { models: chosenOrder, oneRun }: CompareOptions,
  lineUp: LineUp<S>,
): ComparisonTable<S>[] {
  const models = distinct(entries.map(({ name }) => name)).map((name) => entries.find((e) => e.name === name) as Entry);
  const place = ({ condition }: Entry) => chosenOrder?.indexOf(condition.id.model) ?? 0;
  const names = (chosenOrder ? inOrderOfSteps(models.sort((a, b) => place(a) - place(b))) : inUsersOrder(models)).map(
    (m) => m.name,
  );
  const shots = distinct(entries.map(({ condition }) => condition.id.shots)).sort((a, b) => a - b);
  const at = (name: string, count: number) => entries.filter((e) => e.name === name && e.condition.id.shots === count);
  return [
    ...shots.flatMap((count) => {
      const rows = names.flatMap((name) => at(name, count));
      return tableOf("model", `Models, ${count}-shot`, rows, lineUp, oneRun);
    }),
    ...names.flatMap((name) => {
      const rows = shots.flatMap((count) => at(name, count));
      return tableOf("shots", `Shots, ${name}`, rows, lineUp);
    }),
  ];
}

/** Corrects their p-values together, and gives how many there are. */
function correct(steps: Step[]): number {
  const all = steps.flatMap(({ differences }) => differences);
  for (const [index, p] of holm(all.map(({ p }) => p)).entries()) (all[index] as Difference).correctedP = p;
  return all.length;
}

function comparisonOf(
  entries: Entry[],
  { margin, alpha }: StrictRule,
  options: CompareOptions,
): Comparison | undefined {
  const tables = tablesOf(entries, options, (...lineup) => seriesOf(...lineup, alpha));
  if (tables.length === 0) return undefined;
  const series = tables.flatMap((table) => table.series);
  const summaryTests = correct(series.flatMap(({ summary }) => summary));
  const ofFolders = (key: "title" | "note") => distinct(entries.map(({ run }) => run.manifest[key]));
  // One folder's title does not describe the others, but its note still holds.
  const title = ofFolders("title").length === 1 ? ofFolders("title")[0] : undefined;
  const note = ofFolders("note").filter(Boolean).join(" ") || undefined;
  return {
    format: 1,
    title,
    note,
    margin,
    alpha,
    summaryTests,
    tests: correct(series.flatMap(({ steps }) => steps)),
    tables,
  };
}

const entriesIn = (run: ObservedRun, { cells }: Report): Entry[] =>
  placedIn([run]).map((one) => ({ ...one, report: cells[run.conditions.indexOf(one.condition)] as CellReport }));

/** Nothing if no task was run with two models or numbers of shots. */
export const comparisonWithin = (run: ObservedRun, report: Report) => comparisonOf(entriesIn(run, report), report, {});

/** Its tables without their tests, which read every trial again. */
export const lineupsWithin = (run: ObservedRun, report: Report) => tablesOf(entriesIn(run, report), {}, lineupOf);

/** Compares the models, and the numbers of shots, that these run folders hold. */
export function compareRuns(folders: string | string[], options: CompareOptions = {}): Comparison {
  const runs: ObservedRun[] = [];
  try {
    for (const folder of new Map([folders].flat().map((folder) => [resolve(folder), folder])).values())
      runs.push(observeResults(folder, options.reread, (trial) => passes(trial, options)));
    const [own, ...others] = runs.map(({ manifest }) => strictRule({}, manifest.spec));
    const rule = strictRule(options, others.every((other) => isDeepStrictEqual(other, own)) ? own : {});
    const entries = selectConditions(placedIn(runs), ({ condition }) => condition.id, options).map((one) => ({
      ...one,
      report: reportCondition(one.condition, rule),
    }));
    const comparison = comparisonOf(entries, rule, options);
    if (!comparison) {
      const held = entries.map(({ name, condition: { id } }) => `${name} on ${id.task}, ${id.shots}-shot`);
      throw new DocotError(
        `There is nothing to compare in ${held.join("; ") || "empty runs"}.`,
        "Give runs of one task that differ only in the model, or only in the shots.",
      );
    }
    return comparison;
  } finally {
    for (const { log } of runs) log.close();
  }
}
