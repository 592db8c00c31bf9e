import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { DocotError } from "../../base/errors.js";
import { readBytes } from "../../base/files/bytes.js";
import type { Dataset, DatasetFile } from "./benchmarks.js";
import { isContentOf } from "./cache.js";
import { addressOf } from "./datasets.js";

const MAX_DEPTH = 6;
const MAX_FOLDERS = 5000;
/** Room for a carriage return on every line. */
const MAX_GROWTH = 1.1;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // Unreadable, or a link to something other than a folder.
    return [];
  }
}

/** Files with one of the names, nearest first. The search is bounded, as it may be pointed at a whole disk. */
function* filesNamed(names: string[], root: string): Generator<string> {
  const folders = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (names.includes(entry.name) && !entry.isDirectory() && existsSync(path)) yield path;
      else if (entry.isFile() || /^\.|^node_modules$/.test(entry.name)) continue;
      else if (depth < MAX_DEPTH && folders.length < MAX_FOLDERS) folders.push({ folder: path, depth: depth + 1 });
    }
  }
}

/** The file's upstream bytes, if this is a copy of it, even one whose line ends git turned into CRLF. */
function contentAt(path: string, file: DatasetFile): Buffer | undefined {
  const { size } = statSync(path);
  if (size > file.bytes * MAX_GROWTH || (size < file.bytes && !path.endsWith(".gz"))) return undefined;
  const bytes = readBytes(path);
  const withLineFeeds = Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  return [bytes, withLineFeeds].find((version) => isContentOf(file, version));
}

/** The data set's files that `from` is or holds: at least one. */
export function localCopies(dataset: Dataset, from: string): Map<DatasetFile, Buffer> {
  const { commit, files } = dataset;
  if (!existsSync(from)) throw new DocotError(`There is no file or folder ${from}.`, "Check the path after --from.");
  const names = files.map(({ path }) => basename(path));
  const copies = new Map<DatasetFile, Buffer>();
  let firstTried: string | undefined;
  for (const path of statSync(from).isDirectory() ? filesNamed(names, from) : [from]) {
    firstTried ??= path;
    for (const file of files) {
      const bytes = contentAt(path, file);
      if (bytes) copies.set(file, bytes);
    }
    if (copies.size === files.length) break;
  }
  if (copies.size > 0) return copies;
  throw new DocotError(
    firstTried
      ? `${firstTried} is not the pinned file: its checksum differs.`
      : `Found no ${names.join(" or ")} in ${from}.`,
    `Give ${files.map(({ path }) => path).join(" and ")} of ${addressOf(dataset)} at ${commit}; to use other data, give its file to --task.`,
  );
}
