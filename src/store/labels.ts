import { join } from "node:path";
import { z } from "zod";
import { acquireLock, settleLock } from "../base/lock.js";
import { trialKey } from "../design/trial.js";
import { JsonLog, type LogLayout, readLatest } from "./json-log.js";
import { migratedLabel } from "./migrations.js";

const LABELS_FILE = "labels.jsonl";

const schema = z.object({
  model: z.string(),
  task: z.string(),
  shots: z.int(),
  item: z.string(),
  sample: z.int().optional(),
  source: z.enum(["marker", "judge", "authors"]),
  /** The marker's name, the judging model, or the authors' file. */
  by: z.string(),
  grade: z.enum(["right", "wrong", "unreadable"]),
  /** Where a judge comes from, since two may have one name. */
  from: z.string().optional(),
  /** All that a judge wrote. */
  reply: z.string().optional(),
});

/** Someone's grade for the reasoning in one `cot` reply. */
export type Label = z.infer<typeof schema>;
export type Grade = Label["grade"];

export const labelKey = (label: Omit<Label, "grade">) =>
  `${trialKey({ ...migratedLabel(label), arm: label.source })}${label.by}`;

const LAYOUT: LogLayout<Label> = { schema, keyOf: labelKey, remedy: "Mend that line, or delete it." };

export const openLabels = (folder: string) => new JsonLog(join(folder, LABELS_FILE), LAYOUT, "append");

/** Adds to a log beside a run folder's trials, with other writers kept out. */
export async function withSideLog<Entry, T>(
  folder: string,
  open: (folder: string) => JsonLog<Entry>,
  use: (log: JsonLog<Entry>) => T | Promise<T>,
): Promise<T> {
  await settleLock(folder);
  const unlock = acquireLock(folder);
  let log: JsonLog<Entry> | undefined;
  try {
    log = open(folder);
    return await use(log);
  } finally {
    log?.close();
    unlock();
  }
}

export const withLabels = <T>(folder: string, use: (log: JsonLog<Label>) => T | Promise<T>) =>
  withSideLog(folder, openLabels, use);

/** The latest label from each source for each reply. */
export const readLabels = (folder: string): Label[] => readLatest(join(folder, LABELS_FILE), LAYOUT).map(migratedLabel);
