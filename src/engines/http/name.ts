import type { RunOptions } from "../../base/events.js";
import { addressesOf, type ServerEntry } from "./entry.js";
import { readKey } from "./key.js";

/** A report name, and a source that holds no address. The server is asked only if the entry names no model. */
export async function nameServer(
  entry: ServerEntry,
  options: RunOptions = {},
): Promise<{ name: string; source: string }> {
  // This refuses a name that holds the key.
  readKey(entry);
  const model = addressesOf(entry).model ?? (await (await import("./line.js")).askModelName(entry, options));
  return {
    name: entry.name ?? model.replace(/^.*[\\/](?=.)|\.gguf$|\/$/gi, ""),
    source: entry.name ? `server:${model} as ${entry.name}` : `server:${model}`,
  };
}
