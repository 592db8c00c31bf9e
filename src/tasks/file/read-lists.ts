// From a file, a workbook's sheets or a folder's files to lists of items.
import { readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import type { Item } from "../item.js";
import { BadRows } from "./bad-rows.js";
import { uniqueIds } from "./ids.js";
import { itemsIn, type Reading } from "./read-items.js";
import { type Part, readParts } from "./read-table.js";
import type { Answered } from "./rows.js";
import { isDataFile, SPLITS, splitOf } from "./splits.js";

export interface ItemList extends Answered {
  /** The file or sheet that it came from, if it could not be joined with the others. */
  part?: string;
}

type NamedPart = Part & { name: string };

const MOST_FILES = 50_000;
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

/** Training data must not be tested by oversight. */
function ofOneSplit<T>(
  entries: T[],
  nameOf: (entry: T) => string,
  path: string,
  reading: Reading,
  { onEvent }: RunOptions,
) {
  const splits = entries.map((entry) => splitOf(nameOf(entry)));
  const found = SPLITS.filter((split) => splits.includes(split));
  if (found.length < 2) return entries;
  const taken = reading.like ? found.at(-1) : found[0];
  onEvent?.({ type: "notice", message: `${path} holds the splits ${found.join(", ")}. Only ${taken} is read.` });
  return entries.filter((_, at) => splits[at] === taken);
}

function* filesUnder(root: string, folder = ""): Generator<string> {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name).replaceAll(sep, "/");
    if (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name)) yield* filesUnder(root, path);
    else if (!entry.isDirectory() && isDataFile(path)) yield path;
  }
}

function dataFilesIn(folder: string): string[] {
  const files: string[] = [];
  for (const file of filesUnder(folder)) {
    if (files.push(file) > MOST_FILES)
      throw new DocotError(`${folder} holds more than the limit of ${MOST_FILES} data files.`, "Give a folder in it.");
  }
  if (files.length > 0) return files.sort(inOrder);
  throw new DocotError(`${folder} holds no JSONL, JSON, CSV, TSV, Parquet or .xlsx file.`, "Give a folder that does.");
}

/** One table of all the parts' rows, which still know their files. */
function joined(parts: Part[], path: string): Part {
  const [first, ...rest] = parts;
  if (!first) throw new Error("There is at least one part.");
  let before = 0;
  for (const { table } of parts) {
    for (const row of table.rows) Object.assign(row, { source: table, number: row.number + before });
    before = table.rows.at(-1)?.number ?? before;
  }
  for (const { bad } of rest) first.bad.takeOver(bad);
  const columns = [...new Set(parts.flatMap(({ table }) => table.columns))];
  return { bad: first.bad, table: { ...first.table, path, columns, rows: parts.flatMap(({ table }) => table.rows) } };
}

/** Rows remember their part in a column, and in their ids if they have none. */
function label({ table, name }: NamedPart, column: string): void {
  for (const row of table.rows) {
    row.fallbackId = table.rows.length > 1 ? `${name}/${row.number}` : name;
    if (!table.columns.includes(column)) row.set(column, name);
  }
  table.columns = [...new Set([...table.columns, column])];
}

function listsOf(parts: NamedPart[], column: string, path: string, reading: Reading, options: RunOptions): ItemList[] {
  const read = ({ table, bad }: Part) => itemsIn(table, reading, bad, options);
  if (parts.length === 1) return parts.map(read);
  for (const part of parts) label(part, column);
  // MATH has a file for each problem, and one row cannot show what kind of answer all have.
  if (parts.every(({ table }) => table.rows.length <= 1)) return [read(joined(parts, path))];

  const lists = parts.map((part) => ({ ...read(part), part: part.name }));
  const formats = new Set(lists.map(({ format }) => format?.name));
  // Read again as one table. Its bad rows have been dealt with.
  if (formats.size === 2 && formats.has("number") && formats.has("expression"))
    return [itemsIn(joined(parts, path).table, { ...reading, answers: "expression" }, new BadRows(true))];
  if (formats.size > 1) {
    const message = `The ${column}s in ${path} have different kinds of answer, so each is a task of its own.`;
    options.onEvent?.({ type: "notice", message });
    return lists;
  }
  const all = lists.flatMap(({ items }) => items);
  const ids = uniqueIds(all.map(({ id }) => id));
  const renamed = (item: Item, id = ""): Item =>
    id === item.id ? item : { ...item, id, columns: { id: item.id, ...item.columns } };
  return [{ ...lists[0], part: undefined, items: all.map((item, at) => renamed(item, ids[at])) }];
}

/** One list, unless the sheets of a workbook or the files in a folder have different kinds of answer. */
export async function readLists(path: string, reading: Reading = {}, options: RunOptions = {}): Promise<ItemList[]> {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    const parts = (await readParts(path, reading, options.onEvent)).map((part) => ({
      ...part,
      name: part.sheet ?? "",
    }));
    return listsOf(
      ofOneSplit(parts, ({ name }) => name, path, reading, options),
      "sheet",
      path,
      reading,
      options,
    );
  }
  const parts: NamedPart[] = [];
  for (const file of ofOneSplit(dataFilesIn(path), (file) => file, path, reading, options)) {
    const stem = file.replace(/\.\w+(\.gz)?$/i, "");
    const inFile = await readParts(join(path, file), reading, options.onEvent);
    for (const part of inFile) parts.push({ ...part, name: inFile.length > 1 ? `${stem}/${part.sheet}` : stem });
  }
  return listsOf(parts, "file", path, reading, options);
}

export async function readList(path: string, reading: Reading = {}, options: RunOptions = {}): Promise<ItemList> {
  const [list, ...others] = await readLists(path, reading, options);
  if (list && others.length === 0) return list;
  throw new DocotError(`The parts of ${path} have different kinds of answer.`, "Give one of them as a file.");
}

/** Files that are one table cut into pieces, as a hub's shards are. */
export async function readShards(
  paths: string[],
  name: string,
  reading: Reading,
  options: RunOptions,
): Promise<ItemList> {
  const parts: Part[] = [];
  for (const path of paths) parts.push(...(await readParts(path, reading, options.onEvent)));
  const { table, bad } = joined(parts, name);
  return itemsIn(table, reading, bad, options);
}
