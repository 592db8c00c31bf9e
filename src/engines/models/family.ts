import { existsSync } from "node:fs";
import { familyStages } from "./catalogue.js";

/** A path of the same name comes first, as it does for single models. */
export const isFamily = (entry: unknown) =>
  typeof entry === "string" && familyStages(entry).length > 0 && !existsSync(entry.replace(/:.*/, ""));

/** The checkpoints that a family's name stands for. Any other entry stands for itself. */
export const stagesOf = <T>(entry: T): (T | string)[] => (isFamily(entry) ? familyStages(String(entry)) : [entry]);
