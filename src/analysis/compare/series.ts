import { DocotError } from "../../base/errors.js";
import { COT } from "../../design/arms.js";
import type { Stage } from "../../engines/models/catalogue.js";
import type { CellReport } from "../cell-report.js";
import { sumOf } from "../stats/clusters.js";
import { contrastsOf, EDGES } from "../verdicts/verdict.js";
import { type Confound, confoundsOf } from "./confounds.js";
import { type Difference, differencesAlong } from "./differences.js";
import { type Entry, sharedByAll } from "./entries.js";
import { placesByStep } from "./order.js";

export type Varied = "model" | "shots";

export interface ComparedCell
  extends Pick<CellReport, "model" | "task" | "shots" | "items" | "sizes" | "stopped" | "verdicts" | "warnings"> {
  /** Its row in the table: the model or the number of shots. */
  label: string;
  folder: string;
  stage: Stage | null;
  /** The training step. */
  step: number | null;
  /** In `cot`, as in the paper. */
  accuracy: number | null;
  /** The arms that each verdict rests on. */
  treatments: { reasoning: string[]; instruction: string[] };
  /** Trials that have failed or not run. */
  unfinished: number;
}

/** The conditions of one task, side by side. */
export interface Lineup {
  task: string;
  cells: ComparedCell[];
  /** The labels of the conditions that are steps of one run, or shots of one model. Any other stands alone. */
  runs: string[][];
  /** Items that all the conditions have. */
  sharedItems: number;
  confounds: Confound[];
}

export interface Step {
  from: string;
  to: string;
  sharedItems: number;
  differences: Difference[];
}

export interface Series extends Lineup {
  /** The few tests that say whether the sizes or the accuracy differ. A trend is over `cells` conditions, and any other over 2. */
  summary: (Step & { kind: "trend" | "difference"; cells: number })[];
  /** Each condition against the one before it, and the last against the first, in every figure. */
  steps: Step[];
}

export const labelOf = (entry: Entry, by: Varied) => (by === "model" ? entry.name : `${entry.condition.id.shots}-shot`);

function comparedCondition(entry: Entry, by: Varied): ComparedCell {
  const { model, task, shots, items, arms, contrasts, sizes, stopped, verdicts, warnings } = entry.report;
  const [reasoning = [], instruction = []] = EDGES.map((edge) =>
    contrastsOf(edge, contrasts).flatMap(({ arm, strict }) => (strict?.pairs ? arm : [])),
  );
  return {
    ...{ label: labelOf(entry, by), folder: entry.run.folder, model, stage: entry.stage, step: entry.step },
    ...{ task, shots, items, accuracy: arms[COT.name]?.accuracy ?? null },
    unfinished: sumOf(Object.values(arms), (arm) => (arm ? arm.pending + arm.failed : 0)),
    ...{ sizes, treatments: { reasoning, instruction }, stopped, verdicts, warnings },
  };
}

/** `entries` are one task's, in the order of the rows, and `runs` splits them. */
export function lineupOf(entries: Entry[], runs: Entry[][], by: Varied): Lineup {
  const shared = sharedByAll(entries);
  return {
    task: entries[0]?.condition.id.task ?? "",
    cells: entries.map((entry) => comparedCondition(entry, by)),
    runs: runs.map((run) => run.map((entry) => labelOf(entry, by))),
    sharedItems: shared.length,
    confounds: entries.length > 1 ? confoundsOf(entries, by, shared) : [],
  };
}

/** Stopped runs with no core can be paired only along one order of the items: then the earliest stop ends all. */
function refuseUnlikeOrders(entries: Entry[]): void {
  const [one, ...others] = entries.filter(({ condition: { stopped } }) => stopped && !stopped.core);
  const other = others.find(({ run }) => run.manifest.spec.seed !== one?.run.manifest.spec.seed);
  if (!one || !other) return;
  throw new DocotError(
    `${one.name} and ${other.name} both stopped early on ${one.condition.id.task}, with different seeds, so no interval on their difference is valid.`,
    "Complete one of them, by its own command without --until-settled, or run both with one --seed.",
  );
}

const neighbours = (entries: Entry[]) => entries.slice(1).map((to, index) => [entries[index] as Entry, to]);

/** A trend would miss a rise in SFT that DPO undoes, so the stages' last checkpoints are compared too. */
function testedInRun(run: Entry[], by: Varied): Entry[][] {
  if (run.length < 3) return neighbours(run);
  const ends = by === "model" ? run.filter(({ stage }, index) => stage !== run[index + 1]?.stage) : [];
  return [...neighbours(ends), run];
}

export function seriesOf(entries: Entry[], runs: Entry[][], by: Varied, alpha: number): Series {
  const stepOf = (group: Entry[], wanted?: Parameters<typeof differencesAlong>[3]): Step => {
    refuseUnlikeOrders(group);
    const items = sharedByAll(group);
    const [conditions, places] = [
      group.map(({ condition }) => condition),
      by === "model" ? placesByStep(group) : undefined,
    ];
    const [from = "", to = ""] = [group[0], group.at(-1)].map((entry) => entry && labelOf(entry, by));
    return {
      from,
      to,
      sharedItems: items.length,
      differences: differencesAlong(conditions, items, alpha, wanted, places),
    };
  };
  const [reference, ...others] = runs.map((run) => run.at(-1) as Entry);
  const tested = [...runs.flatMap((run) => testedInRun(run, by)), ...others.map((to) => [reference as Entry, to])];
  const ends = entries.length > 2 ? [[entries[0], entries.at(-1)] as Entry[]] : [];
  return {
    ...lineupOf(entries, runs, by),
    summary: tested.map((group) => ({
      kind: group.length > 2 ? "trend" : "difference",
      cells: group.length,
      ...stepOf(group, "sizes"),
    })),
    steps: [...neighbours(entries), ...ends].map((pair) => stepOf(pair)),
  };
}
