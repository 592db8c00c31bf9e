import type { RunOptions } from "../../events.js";
import { addressesOf, type ServerEntry } from "./entry.js";
import { Key } from "./key.js";

/** A report name, and a source that holds no address. The server is asked only if the entry names no model. */
export async function nameServer(
  entry: ServerEntry,
  options: RunOptions = {},
): Promise<{ name: string; source: string }> {
  const key = new Key(entry);
  const model = addressesOf(entry).model ?? (await (await import("./line.js")).askModelName(entry, options));
  const id = key.isIn(model) ? key.hide(model) : model;
  return {
    name: entry.name ?? id.replace(/^.*[\\/](?=.)|\.gguf$|\/$/gi, ""),
    source: entry.name ? `server:${id} as ${entry.name}` : `server:${id}`,
  };
}
