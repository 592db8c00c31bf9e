import { isAbsolute } from "node:path";
import { catalogueEntryOf, STAGES, type Stage } from "../../engines/models/catalogue.js";
import type { ObservedRun } from "../observations.js";
import { CHECKPOINT, modelEntryOf, type Placed, placedIn, stageOf } from "./entries.js";

const stepOf = (name: string) => name.match(CHECKPOINT)?.[1];

/** Sorts by stage, then by training step. A model with neither keeps the place it was given in. */
export function inTrainingOrder<T extends { name: string; stage: Stage | null }>(models: T[]): T[] {
  const isPlaced = ({ name, stage }: T) => stage !== null || stepOf(name) !== undefined;
  // A numbered checkpoint of no known stage comes after the base model.
  const rank = ({ stage }: T) => (stage ? STAGES.indexOf(stage) : 0.5);
  const step = ({ name }: T) => Number(stepOf(name) ?? Number.MAX_SAFE_INTEGER);
  const sorted = models.filter(isPlaced).sort((a, b) => rank(a) - rank(b) || step(a) - step(b));
  return models.map((model) => (isPlaced(model) ? (sorted.shift() as T) : model));
}

/** Folders and their models keep the order that the user gave, but for steps. Imported ones were given none, and are sorted. */
export function inUsersOrder<T extends Placed>(models: T[]): T[] {
  const given = [...new Set(models.map(({ run }) => run))].flatMap((run) => {
    const own = models.filter((model) => model.run === run);
    return run.manifest.imported ? inTrainingOrder(own) : own;
  });
  return inOrderOfSteps(given);
}

/** What is left of a model's name without its stage and step: "owl-7b" of "Owl-7B-SFT/checkpoint-20". */
const stemOf = ({ condition }: Placed) =>
  condition.id.model
    .replace(CHECKPOINT, "")
    .toLowerCase()
    .split(/[-_ /:]+/)
    .filter((word) => word && word !== "final" && stageOf(word, undefined, []) === null)
    .join("-");

const seriesOf = (entry: Placed) => modelEntryOf(entry)?.series;

/** Two models are related if they have one of these in common. */
function marksOf(entry: Placed): string[] {
  const model = modelEntryOf(entry);
  const marks = {
    stem: stemOf(entry),
    series: seriesOf(entry),
    family: catalogueEntryOf(model?.source ?? "")?.family,
    base: model?.adapter?.baseSha256 ?? model?.weightsSha256,
  };
  return Object.entries(marks).flatMap(([kind, mark]) => (mark === undefined ? [] : `${kind} ${mark}`));
}

function groupsOf<T>(entries: T[], marksOf: (entry: T) => string[]): T[][] {
  let groups: { members: T[]; marks: string[] }[] = [];
  for (const entry of entries) {
    const marks = marksOf(entry);
    const joined = groups.filter((group) => group.marks.some((mark) => marks.includes(mark)));
    groups = groups.filter((group) => !joined.includes(group));
    groups.push({
      members: [...joined.flatMap((group) => group.members), entry],
      marks: [...new Set([...joined.flatMap((group) => group.marks), ...marks])],
    });
  }
  return groups.map(({ members }) => entries.filter((entry) => members.includes(entry)));
}

/** The checkpoints of one stage of one training run, by step, in the places that they had among the others. */
export function inOrderOfSteps<T extends Placed>(entries: T[]): T[] {
  // A trainer's folder has one count of steps, whatever stages its checkpoints' names suggest.
  const stageIn = (entry: Placed) => (isAbsolute(seriesOf(entry) ?? "") ? "" : entry.stage);
  const runOf = (entry: Placed) => entry.step !== null && `${stageIn(entry)} ${seriesOf(entry) ?? stemOf(entry)}`;
  return entries.map((entry) => {
    const run = runOf(entry) ? entries.filter((other) => runOf(other) === runOf(entry)) : [entry];
    return run.toSorted((a, b) => Number(a.step) - Number(b.step))[run.indexOf(entry)] ?? entry;
  });
}

/** Where these stand along a training run, if their steps say so. One with none that comes first is where it began. */
export function placesByStep(models: Pick<Placed, "step">[]): number[] | undefined {
  const steps = models.map(({ step }, index) => step ?? (index === 0 ? 0 : Number.NaN));
  return steps.every((step, index) => step > (steps[index - 1] ?? -1)) ? steps : undefined;
}

/** Two tunings of one base are related, but neither follows from the other. */
const branches = (group: Placed[]) =>
  group.some((one, index) =>
    group
      .slice(0, index)
      .some((other) => one.stage === other.stage && (one.step === other.step || seriesOf(one) !== seriesOf(other))),
  );

/** Splits models into training runs, in the order given. A model that is not known to be a step of one stands alone. */
export function trainingRuns<T extends Placed>(entries: T[]): T[][] {
  const bases = new Set(entries.flatMap((entry) => modelEntryOf(entry)?.adapter?.baseSha256 ?? []));
  const isBase = (entry: Placed) => bases.has(modelEntryOf(entry)?.weightsSha256 ?? "");
  const steps = entries.filter((one) => one.stage || one.step !== null || seriesOf(one) || isBase(one));
  // An adapter's base comes before it, whatever stage it has.
  const forks = (group: Placed[]) => branches(group.filter((entry) => !isBase(entry)));
  const runs = groupsOf(steps, marksOf)
    .flatMap((group) => (forks(group) ? groupsOf(group, (entry) => [seriesOf(entry) ?? stemOf(entry)]) : [group]))
    .filter((group) => !forks(group));
  return [...new Set(entries.map((entry) => runs.find((run) => run.includes(entry)) ?? [entry]))];
}

/** The run with its models in the user's order. Imported ones have the stages of each family together. */
export function inReadingOrder(run: ObservedRun): ObservedRun {
  const models = [...new Map(placedIn([run]).map((one) => [one.condition.id.model, one])).values()];
  const ordered = run.manifest.imported ? trainingRuns(models).flatMap(inUsersOrder) : inUsersOrder(models);
  const names = [...ordered.map(({ condition }) => condition), ...run.conditions].map(({ id }) => id.model);
  return {
    ...run,
    conditions: run.conditions.toSorted((a, b) => names.indexOf(a.id.model) - names.indexOf(b.id.model)),
  };
}
