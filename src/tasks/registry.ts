import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { expandHome } from "../base/installation.js";
import { didYouMean } from "../base/nearest.js";
import { formatOfTask } from "./custom-task.js";
import { DATASET_NAMES, isDatasetName, isPaperDataset } from "./datasets/datasets.js";
import { type FileSettings, isHubDataset, type TaskEntry } from "./entries.js";
import { addition } from "./generated/addition.js";
import { arithmeticTask } from "./generated/arithmetic.js";
import { multiplication } from "./generated/multiplication.js";
import { listedTask } from "./listed.js";
import { deductionTask, MOST_DEPTH } from "./logic/deduction.js";
import type { Task } from "./task.js";

export interface TaskSettings extends FileSettings {
  seed: number;
  shots: number[];
}

interface Generator {
  size: "digits" | "depth";
  most: number;
  create(name: string, size: number, seed: number): Task;
}

const inDigits = (operation: typeof addition): Generator => ({
  size: "digits",
  most: 1000,
  create: (name, digits, seed) => arithmeticTask(name, operation, digits, seed),
});

export const GENERATORS = new Map<string, Generator>([
  ["addition", inDigits(addition)],
  ["multiplication", inDigits(multiplication)],
  ["deduction", { size: "depth", most: MOST_DEPTH, create: (_, depth, seed) => deductionTask(depth, seed) }],
]);

export const isBuiltIn = (name: string) => isDatasetName(name) || GENERATORS.has(name.replace(/:.*/, ""));

/** A task that needs no data. */
export function createTask(name: string, seed: number): Task {
  const [, kind = "", size] = name.match(/^([^:]*)(?::([1-9]\d*)$)?/) ?? [];
  const generator = GENERATORS.get(kind);
  if (!generator) {
    const known = [...[...GENERATORS].map(([known, { size }]) => `${known}:<${size}>`), ...DATASET_NAMES];
    const sized = [...GENERATORS.keys()].map((generated) => `${generated}:${size ?? 3}`);
    const guess = didYouMean(name, [...sized, ...DATASET_NAMES]) || didYouMean(`${name}:3`, sized);
    throw new DocotError(
      `There is no task "${name}", and no such file.`,
      `${guess}Use ${known.join(", ")}, the path of a file or folder, or hf:<owner>/<dataset>.`,
    );
  }
  if (size === undefined || Number(size) > generator.most) {
    const needed = generator.size === "digits" ? "a number of digits" : "a depth";
    throw new DocotError(`Task "${name}" needs ${needed} from 1 to ${generator.most}.`, `Write it like ${kind}:3.`);
  }
  return generator.create(name, Number(size), seed);
}

async function tasksFor(
  entry: TaskEntry,
  settings: TaskSettings,
  others: string[],
  options: RunOptions,
): Promise<Task[]> {
  if (typeof entry !== "string" && !("file" in entry))
    return [listedTask({ ...entry, format: formatOfTask(entry), custom: entry })];
  if (typeof entry === "string" && isPaperDataset(entry)) {
    const { paperTask } = await import("./datasets/paper-tasks.js");
    return [await paperTask(entry, settings.seed, Math.max(...settings.shots), options)];
  }
  const fromFiles = () => import("./file-tasks.js");
  if (typeof entry === "string" && isDatasetName(entry))
    return (await fromFiles()).benchmarkTasks(entry, settings, options);
  if (typeof entry === "string" && !isHubDataset(entry) && (isBuiltIn(entry) || !existsSync(expandHome(entry))))
    return [createTask(entry, settings.seed)];

  const task = typeof entry === "string" ? { file: entry } : entry;
  const path = resolve(expandHome(task.file));
  // Data sets are often saved as <name>/test.jsonl.
  const needsFolder = isBuiltIn(basename(path)) || others.some((other) => basename(other) === basename(path));
  const pathName = needsFolder ? `${basename(dirname(path))}/${basename(path)}` : basename(path);
  return (await fromFiles()).fileTasks({ ...settings, ...task }, pathName, options);
}

/** Reads, generates or fetches each task. */
export async function loadTasks(
  entries: TaskEntry[],
  settings: TaskSettings,
  options: RunOptions = {},
): Promise<Task[]> {
  const pathOf = (entry: TaskEntry) => (typeof entry === "string" ? [entry] : "file" in entry ? [entry.file] : []);
  const tasks: Task[] = [];
  for (const entry of entries) {
    const others = entries.filter((other) => other !== entry).flatMap(pathOf);
    for (const task of await tasksFor(entry, settings, others, options)) {
      if (tasks.some(({ name }) => name === task.name))
        throw new DocotError(`Two tasks are called "${task.name}".`, 'Give one another "name", or rename its file.');
      tasks.push(task);
    }
  }
  return tasks;
}
