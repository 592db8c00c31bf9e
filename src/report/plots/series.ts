import { CHECKPOINT, type Entry, modelEntryOf, stageOf, stepOf } from "../../analysis/compare/entries.js";
import { inUsersOrder, stemOf, trainingRuns } from "../../analysis/compare/order.js";
import type { AnalysedRun } from "../page/analysed-run.js";

/** Cells that differ only in their shots, or only in the stage of one model's training. */
export interface Series {
  by: "shots" | "model";
  name: string;
  steps: (Entry & { label: string })[];
}

function groupsOf(entries: Entry[], keyOf: (entry: Entry) => unknown[]): [Entry, ...Entry[]][] {
  const groups = new Map<string, [Entry, ...Entry[]]>();
  for (const entry of entries) {
    const key = JSON.stringify(keyOf(entry));
    groups.set(key, [...(groups.get(key) ?? []), entry] as [Entry, ...Entry[]]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

/** The cells that have trials, as a comparison sees them. */
function entriesIn(run: AnalysedRun): Entry[] {
  const names = run.conditions.map(({ id }) => id.model);
  return run.conditions.flatMap((condition, index) => {
    const [name, report] = [condition.id.model, run.reports[index]];
    const stage = stageOf(name, modelEntryOf({ run, condition }), names);
    return report?.items ? [{ name, stage, step: stepOf({ run, condition }), run, condition, report }] : [];
  });
}

export function seriesOf(run: AnalysedRun): Series[] {
  if (run.conditions.length < 2) return [];
  const entries = entriesIn(run);
  const byShots = groupsOf(entries, ({ condition: { id } }) => [id.model, id.task]).map((group) => ({
    by: "shots" as const,
    name: `${group[0].name} on ${group[0].condition.id.task}`,
    steps: group
      .toSorted((a, b) => a.condition.id.shots - b.condition.id.shots)
      .map((entry) => ({ ...entry, label: `${entry.condition.id.shots}-shot` })),
  }));
  const families = groupsOf(entries, ({ condition: { id } }) => [id.task, id.shots])
    .flatMap(trainingRuns)
    .filter((group): group is [Entry, ...Entry[]] => group.length > 1);
  const byStage = families.map((group) => {
    const { task, shots } = group[0].condition.id;
    const shortName = ({ name, stage, run, condition }: Entry) =>
      modelEntryOf({ run, condition })?.label ?? name.match(CHECKPOINT)?.[0] ?? stage ?? name;
    const distinct = new Set(group.map(shortName)).size === group.length;
    return {
      by: "model" as const,
      name: `${stemOf(group[0]) || "The model"} on ${task}, ${shots}-shot`,
      steps: inUsersOrder(group).map((entry) => ({ ...entry, label: distinct ? shortName(entry) : entry.name })),
    };
  });
  return [...byStage, ...byShots];
}
