// Tasks whose items are read from files: a user's, a hub data set's or a benchmark's.
import { DocotError } from "../base/errors.js";
import type { RunEvent, RunOptions } from "../base/events.js";
import { expandHome } from "../base/installation.js";
import { killable } from "../base/pace.js";
import { benchmarkNamed, expandSuite } from "./datasets/benchmarks.js";
import { fetchedFile, seededOrder } from "./datasets/items.js";
import { type FileSettings, type FileTask, isHubDataset } from "./entries.js";
import { columnFlag } from "./file/column-advice.js";
import { suggestsChain } from "./file/columns.js";
import type { Reading } from "./file/read-items.js";
import { type ItemList, readList, readLists, readShards } from "./file/read-lists.js";
import { type Item, onePositionWarning, partsOf } from "./item.js";
import { listedTask, type TaskLists } from "./listed.js";
import type { Task } from "./task.js";

type Settings = FileSettings & { seed: number };

const KINDS: Record<string, string> = { expression: "mathematical expressions", text: "short text" };

async function readHub(source: string, reading: Reading, options: RunOptions) {
  const { name, paths } = await (await import("./datasets/hub-dataset.js")).hubDataset(source, options);
  return { name, list: await killable(options, () => readShards(paths, name, reading, options)) };
}

/** What to say of a column that looks like a model's reasoning, if the user has not said whether it is a chain. */
function unusedChain(items: Item[], { columns }: Settings): string | undefined {
  if (columns?.chain !== undefined) return undefined;
  const name = [...new Set(items.flatMap((item) => Object.keys(item.columns ?? {})))].find(suggestsChain);
  return (
    name &&
    `The column "${name}" is not used, so the model writes its own reasoning. To test that column's in its place, add ${columnFlag("chain", name)}.`
  );
}

function describe(source: string, list: ItemList, settings: Settings, { onEvent }: RunOptions): void {
  const { items, format, labels, shuffled } = list;
  const kind = KINDS[format?.name ?? ""];
  const sentences = [
    `${source}: ${partsOf(items)}.`,
    kind && `The answers are read as ${kind}.`,
    labels && `The answers repeat, so every item gets the options ${labels.join(", ")}.`,
    shuffled && "The options are shuffled by the seed.",
  ];
  onEvent?.({ type: "notice", message: sentences.filter(Boolean).join(" ") });
  const golds = items.map(({ answer }) => answer);
  for (const warning of [!format && onePositionWarning(golds), unusedChain(items, settings)])
    if (warning) onEvent?.({ type: "notice", message: `Warning: ${source}: ${warning}` });
}

async function readDemonstrations(source: string, like: ItemList, settings: Settings, options: RunOptions) {
  const reading = { ...settings, like };
  const list = isHubDataset(source)
    ? (await readHub(source, reading, options)).list
    : await readList(expandHome(source), reading, options);
  if (!list.format || !like.format || list.format === like.format) return list.items;
  throw new DocotError(
    `The answers in ${source} are not ${KINDS[like.format.name] ?? "numbers"}, as the items' are.`,
    "Give demonstrations of the same kind.",
  );
}

async function taskOf(
  list: ItemList,
  about: Omit<TaskLists, "items">,
  settings: Settings,
  options: RunOptions,
): Promise<Task> {
  const { items, format } = list;
  const source = settings.demonstrations;
  const demonstrations = source === undefined ? undefined : await readDemonstrations(source, list, settings, options);
  return listedTask({ ...about, items, format, demonstrations });
}

/** One task, unless the parts of a folder or workbook differ in their kind of answer. */
export async function fileTasks(entry: FileTask & Settings, pathName: string, options: RunOptions): Promise<Task[]> {
  const { file, noun } = entry;
  const hub = isHubDataset(file) ? await readHub(file, entry, options) : undefined;
  const lists = hub ? [hub.list] : await killable(options, () => readLists(expandHome(file), entry, options));
  const name = entry.name ?? hub?.name ?? pathName;
  const tasks: Task[] = [];
  for (const list of lists) {
    const part = list.part === undefined ? "" : `/${list.part}`;
    describe(part ? file.replace(/\/$/, "") + part : file, list, entry, options);
    tasks.push(await taskOf(list, { name: name + part, noun }, entry, options));
  }
  return tasks;
}

/** The flags that describe a user's files reach only the demonstrations. */
export async function benchmarkTasks(suite: string, settings: Settings, options: RunOptions): Promise<Task[]> {
  const { seed } = settings;
  const tasks: Task[] = [];
  for (const name of expandSuite(suite)) {
    const path = await fetchedFile(name, "items", options);
    const { layout, noun, size } = benchmarkNamed(name) ?? {};
    const onEvent = (event: RunEvent) =>
      options.onEvent?.(event.type === "notice" ? { ...event, message: event.message.replace(path, name) } : event);
    const list = await readList(path, { ...layout, seed, skipBadRows: true }, { onEvent });
    const items = seededOrder(list.items, seed, name);
    tasks.push(await taskOf({ ...list, items }, { name, noun, defaultItems: size }, settings, options));
  }
  return tasks;
}
