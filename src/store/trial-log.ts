import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { JsonLog, type LogLayout } from "./json-log.js";
import { MANIFEST_FILE } from "./manifest.js";
import { type CellId, idsOf, type StoredTrial, storedTrialSchema, trialKey } from "./trial.js";

export const TRIALS_FILE = "trials.jsonl";

/** A run that is stopped before its model has loaded leaves no manifest and an empty log, which is as good as nothing. */
export const holdsRun = (folder: string) =>
  existsSync(join(folder, MANIFEST_FILE)) ||
  (existsSync(join(folder, TRIALS_FILE)) && statSync(join(folder, TRIALS_FILE)).size > 0);

const LAYOUT: LogLayout<StoredTrial> = {
  schema: storedTrialSchema,
  keyOf: trialKey,
  remedy: "Mend that line, or delete it and run the experiment again to redo its trial.",
};

/** A later line for a trial replaces an earlier one, as when a failed trial is tried again. */
export class TrialLog extends JsonLog<StoredTrial> {
  constructor(folder: string, mode: "read" | "append", onTrial?: (trial: StoredTrial) => void) {
    super(join(folder, TRIALS_FILE), LAYOUT, mode, onTrial);
  }

  /** `chain` is an item's id, or what `chainOf` gives. */
  get({ model, task, shots }: CellId, chain: string, arm: string): StoredTrial | undefined {
    const { item, sample } = idsOf(chain);
    return this.find(trialKey({ model, task, shots, item, arm, sample }));
  }
}
