import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { expandHome } from "../base/home.js";
import { didYouMean } from "../base/nearest.js";
import { killable } from "../base/pace.js";
import { DATASETS, isDatasetName } from "./datasets/datasets.js";
import type { FileSettings, FileTask, TaskEntry } from "./entries.js";
import { addition } from "./generated/addition.js";
import { arithmeticTask } from "./generated/arithmetic.js";
import { deductionTask } from "./generated/deduction.js";
import { multiplication } from "./generated/multiplication.js";
import { partsOf } from "./item.js";
import { listedTask } from "./listed.js";
import { MOST_DEPTH } from "./logic/deduction.js";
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
    const known = [...[...GENERATORS].map(([known, { size }]) => `${known}:<${size}>`), ...Object.keys(DATASETS)];
    const sized = [...GENERATORS.keys()].map((generated) => `${generated}:${size ?? 3}`);
    const guess = didYouMean(name, [...sized, ...Object.keys(DATASETS)]) || didYouMean(`${name}:3`, sized);
    throw new DocotError(
      `There is no task "${name}", and no such file.`,
      `${guess}Use ${known.join(", ")}, or a file's path.`,
    );
  }
  if (size === undefined || Number(size) > generator.most) {
    const needed = generator.size === "digits" ? "a number of digits" : "a depth";
    throw new DocotError(`Task "${name}" needs ${needed} from 1 to ${generator.most}.`, `Write it like ${kind}:3.`);
  }
  return generator.create(name, Number(size), seed);
}

async function fileTask(entry: FileTask, settings: TaskSettings, others: string[], options: RunOptions): Promise<Task> {
  const { readItems } = await import("./file/read-items.js");
  const { file, name, noun, demonstrations, ...layout } = { ...settings, ...entry };
  const path = resolve(expandHome(file));
  // Data sets are often saved as <name>/test.jsonl.
  const needsFolder = isBuiltIn(basename(path)) || others.some((other) => basename(other) === basename(path));
  const items = await killable(options, () => readItems(expandHome(file), layout, options));
  options.onEvent?.({ type: "notice", message: `${file}: ${partsOf(items)}.` });
  return listedTask({
    name: name ?? (needsFolder ? `${basename(dirname(path))}/${basename(path)}` : basename(path)),
    noun,
    items,
    demonstrations:
      demonstrations === undefined ? undefined : await readItems(expandHome(demonstrations), layout, options),
  });
}

async function loadTask(entry: TaskEntry, settings: TaskSettings, others: string[], options: RunOptions) {
  if (typeof entry !== "string")
    return "file" in entry ? fileTask(entry, settings, others, options) : listedTask(entry);
  if (isDatasetName(entry))
    return (await import("./datasets/paper-tasks.js")).paperTask(
      entry,
      settings.seed,
      Math.max(...settings.shots),
      options,
    );
  const isFile = !isBuiltIn(entry) && existsSync(expandHome(entry));
  return isFile ? fileTask({ file: entry }, settings, others, options) : createTask(entry, settings.seed);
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
    const task = await loadTask(entry, settings, entries.filter((other) => other !== entry).flatMap(pathOf), options);
    if (tasks.some(({ name }) => name === task.name))
      throw new DocotError(`Two tasks are called "${task.name}".`, 'Give one another "name", or rename its file.');
    tasks.push(task);
  }
  return tasks;
}
