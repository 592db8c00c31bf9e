import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { orderedBy } from "../../base/random.js";
import { readList } from "../file/read-lists.js";
import { contentOf, type Item } from "../item.js";
import type { DatasetFile } from "./benchmarks.js";
import { cachedPath, isCached } from "./cache.js";
import { datasetNamed } from "./datasets.js";
import { downloadFile, showLicence } from "./pull.js";

function withoutRepeats(items: Item[]): Item[] {
  const firsts = new Map<string, Item>();
  for (const item of items) {
    const content = contentOf(item);
    if (!firsts.has(content)) firsts.set(content, item);
  }
  return [...firsts.values()];
}

/** The path of one of a data set's files, which is fetched if the cache lacks it. */
export async function fetchedFile(name: string, role: DatasetFile["role"], options: RunOptions): Promise<string> {
  const file = datasetNamed(name).files.find((file) => file.role === role);
  if (!file) throw new DocotError(`${name} has no file of ${role}.`, "Run it with --shots 0.");
  if (!isCached(name, file)) {
    await downloadFile(name, file, options);
    showLicence(name, options);
  }
  return cachedPath(name, file);
}

export async function datasetItems(name: string, role: DatasetFile["role"], options: RunOptions = {}): Promise<Item[]> {
  const { items } = await readList(await fetchedFile(name, role, options));
  return datasetNamed(name).dropRepeats ? withoutRepeats(items) : items;
}

/** Upstream files are sorted in ways that would bias their first rows. */
export const seededOrder = (items: Item[], seed: number, task: string) =>
  orderedBy(items, ({ id }) => [seed, task, id, "order"]);
