// What the models that a user lists stand for, in the user's order: a family is its stages, and a Trainer's output
// folder its checkpoints.
import { existsSync } from "node:fs";
import type { RunOptions } from "../base/events.js";
import { isRecord } from "../base/fields.js";
import type { ServerEntry } from "../engines/http/entry.js";
import { catalogueEntryOf, type Stage, stagesOf } from "../engines/models/catalogue.js";
import { checkpointAt } from "../engines/models/layout.js";
import { type TrainerCheckpoint, trainerCheckpoints } from "../engines/models/trainer.js";

/** A model with its place in a comparison. */
export interface LabelledModel {
  model: string | ServerEntry;
  /** What reports call it. */
  label?: string;
  stage?: Stage;
  /** Its training step, for a numeric axis. */
  step?: number;
  /** If it is an adapter: the model to put it on. */
  base?: string;
}

export type ModelEntry = string | ServerEntry | LabelledModel;

export interface Place extends Pick<LabelledModel, "label" | "stage" | "step"> {
  /** The same for all checkpoints of one training run. */
  series?: string;
  /** Of a watched checkpoint's files, so that a later watch need not convert it to know that it is the same. */
  stamp?: string;
}

export interface LinedUp extends LabelledModel, Place {
  name?: string;
}

export const isLabelled = (entry: unknown): entry is LabelledModel => isRecord(entry) && !("url" in entry);

export const labelled = (entry: ModelEntry): LabelledModel => (isLabelled(entry) ? entry : { model: entry });
export const unlabelled = (entry: ModelEntry) => (isLabelled(entry) ? entry.model : entry);

/** Reads LABEL=MODEL. A path such as lr=3e-4/final stays a path, if `isPath` finds it. */
export function splitLabel<T>(entry: T, isPath: (path: string) => boolean = existsSync): T | LabelledModel {
  const [, label, model] = (typeof entry === "string" && entry.match(/^([^=:/\\]+)=(.+)$/)) || [];
  return label && model && !isPath(String(entry).replace(/:[\w-]+$/, "")) ? { label, model } : entry;
}

/** One checkpoint of the folder that the user listed as `entry`. */
export const asMember = (entry: LabelledModel, { model, series, step, run, part }: TrainerCheckpoint): LinedUp => ({
  ...entry,
  ...{ model, series, step },
  name: `${run}/${part}`,
  label: entry.label && `${entry.label}/${part}`,
});

async function membersOf(entry: LabelledModel, every: number | undefined, options: RunOptions): Promise<LinedUp[]> {
  const { model, label } = entry;
  if (typeof model !== "string") return [entry];
  const checkpoints = await trainerCheckpoints(model, every, options);
  if (checkpoints) return checkpoints.map((checkpoint) => asMember(entry, checkpoint));
  const stages = stagesOf(model);
  if (stages[0] === model) return [entry];
  return stages.map((stage) => ({ model: stage, label: label && `${label}/${stage}` }));
}

export async function lineUp(
  entries: ModelEntry[],
  every: number | undefined,
  options: RunOptions,
): Promise<LinedUp[]> {
  const members = new Map<unknown, LinedUp>();
  for (const entry of entries)
    for (const member of await membersOf(labelled(entry), every, options))
      if (!members.has(member.model)) members.set(member.model, member);
  return [...members.values()];
}

/** What the user says of a model's place, and else what its source shows. */
export function placeOf({ label, stage, step, series }: Place, source: string): Place {
  const known = catalogueEntryOf(source);
  const inFolder = checkpointAt(source.replace(/:\w+$/, ""));
  const [, repository, inRevision] = source.match(/^(hf:[^@]+)@.*?step[-_]?(\d+)/) ?? [];
  const shown = inFolder?.step ?? inRevision;
  return {
    label,
    stage: stage ?? known?.stage,
    step: step ?? (shown === undefined ? undefined : Number(shown)),
    series: series ?? inFolder?.series ?? repository ?? known?.family,
  };
}
