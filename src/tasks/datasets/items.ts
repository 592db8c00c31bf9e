import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { readItems } from "../file/read-items.js";
import { contentOf, type Item } from "../item.js";
import { cachedPath, isCached } from "./cache.js";
import { type DatasetFile, datasetNamed } from "./datasets.js";
import { downloadFile, showLicence } from "./pull.js";

function withoutRepeats(items: Item[]): Item[] {
  const firsts = new Map<string, Item>();
  for (const item of items) {
    const content = contentOf(item);
    if (!firsts.has(content)) firsts.set(content, item);
  }
  return [...firsts.values()];
}

/** The items in one of a data set's files, which is fetched if the cache lacks it. */
export async function datasetItems(name: string, role: DatasetFile["role"], options: RunOptions = {}): Promise<Item[]> {
  const { files, dropRepeats } = datasetNamed(name);
  const file = files.find((file) => file.role === role);
  if (!file) throw new DocotError(`${name} has no file of ${role}.`, "Run it with --shots 0.");
  if (!isCached(name, file)) {
    await downloadFile(name, file, options);
    showLicence(name, options);
  }
  const items = await readItems(cachedPath(name, file));
  return dropRepeats ? withoutRepeats(items) : items;
}
