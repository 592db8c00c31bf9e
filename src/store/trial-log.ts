import { join } from "node:path";
import { JsonLog, type LogLayout } from "./json-log.js";
import { type CellId, type StoredTrial, storedTrialSchema, trialKey } from "./trial.js";

export const TRIALS_FILE = "trials.jsonl";

const LAYOUT: LogLayout<StoredTrial> = {
  schema: storedTrialSchema,
  keyOf: (trial) => trialKey(trial, trial.item, trial.arm),
  remedy: "Mend that line, or delete it and run the experiment again to redo its trial.",
};

/** A later line for a trial replaces an earlier one, as when a failed trial is tried again. */
export class TrialLog extends JsonLog<StoredTrial> {
  constructor(folder: string, mode: "read" | "append", onTrial?: (trial: StoredTrial) => void) {
    super(join(folder, TRIALS_FILE), LAYOUT, mode, onTrial);
  }

  get(cell: CellId, item: string, arm: string): StoredTrial | undefined {
    return this.find(trialKey(cell, item, arm));
  }
}
