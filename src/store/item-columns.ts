import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { JsonLog, type LogLayout, readLatest } from "./json-log.js";

const COLUMNS_FILE = "columns.jsonl";

export const columnsSchema = z.record(z.string(), z.string());
const schema = z.object({ task: z.string(), item: z.string(), columns: columnsSchema });

/** The other columns of an item's row. They change no reply, so they are kept once, beside the trials. */
export type ItemColumns = z.infer<typeof schema>;

export const columnsKey = ({ task, item }: Omit<ItemColumns, "columns">) => JSON.stringify([task, item]);
const LAYOUT: LogLayout<ItemColumns> = {
  schema,
  keyOf: columnsKey,
  remedy: "Delete the file. Resuming the run writes it again.",
};

export const openColumns = (folder: string) => new JsonLog(join(folder, COLUMNS_FILE), LAYOUT, "append");
export const readColumns = (folder: string) => readLatest(join(folder, COLUMNS_FILE), LAYOUT);

export const columnNames = (folder: string) => [
  ...new Set(readColumns(folder).flatMap(({ columns }) => Object.keys(columns))),
];

/** A column may be called "constructor". */
export const columnValue = (columns: ItemColumns["columns"] | undefined, name: string) =>
  columns && Object.hasOwn(columns, name) ? columns[name] : undefined;

/** Gives the function that finds an item's columns. */
export function columnsIn(folder: string) {
  const all = new Map(readColumns(folder).map((entry) => [columnsKey(entry), entry.columns]));
  return (task: string, item: string) => all.get(columnsKey({ task, item }));
}

/** A column that was added to the file or mended since replaces what the folder holds. */
export function saveColumns(folder: string, entries: ItemColumns[]): void {
  if (entries.length === 0) return;
  const log = openColumns(folder);
  try {
    for (const entry of entries) if (!isDeepStrictEqual(log.find(columnsKey(entry)), entry)) log.append(entry);
  } finally {
    log.close();
  }
}
