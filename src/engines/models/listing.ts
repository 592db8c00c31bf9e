import { type CatalogueEntry, readCatalogue } from "./catalogue.js";
import { presence } from "./presence.js";
import { parseModelReference } from "./reference.js";

export interface ModelListing extends CatalogueEntry {
  name: string;
  /** In Q8_0, the default. */
  bytes: number;
  /** Whether it would run with no network. */
  present: boolean;
  fits: boolean;
}

const Q8_BYTES_PER_WEIGHT = 34 / 32;
/** Room for the cache of a few sequences. */
const WORKING_ROOM = 1.25;

export async function listModels(freeMemory: number): Promise<ModelListing[]> {
  const listed: ModelListing[] = [];
  for (const [name, entry] of readCatalogue()) {
    const { present } = await presence(parseModelReference(entry.source));
    const bytes = Math.round(entry.parameters * Q8_BYTES_PER_WEIGHT);
    listed.push({ name, ...entry, bytes, present, fits: bytes * WORKING_ROOM <= freeMemory });
  }
  return listed;
}
