import type { RunOptions } from "../../base/events.js";
import { readApiKey } from "./api-key.js";
import { addressesOf, type ServerEntry } from "./entry.js";

/** A report name, and a source that holds no address. The server is asked only if the entry names no model. */
export async function nameServer(
  entry: ServerEntry,
  options: RunOptions = {},
): Promise<{ name: string; source: string }> {
  // This refuses a name that holds the key.
  readApiKey(entry);
  const model = addressesOf(entry).model ?? (await (await import("./client-pool.js")).askModelName(entry, options));
  return {
    name: entry.name ?? model.replace(/^.*[\\/](?=.)|\.gguf$|\/$/gi, ""),
    source: entry.name ? `server:${model} as ${entry.name}` : `server:${model}`,
  };
}
