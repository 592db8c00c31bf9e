import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  type Chain,
  type ConditionId,
  conditionKey,
  type StoredTrial,
  storedTrialSchema,
  trialKey,
} from "../design/trial.js";
import { JsonLog } from "./json-log.js";
import { FORMAT, type Manifest } from "./manifest.js";
import { MANIFEST_FILE, readManifest } from "./manifest-file.js";
import { migratedTrial, withArmRenamed } from "./migrations.js";

export const TRIALS_FILE = "trials.jsonl";

/** A run that is stopped before its model has loaded leaves no manifest and an empty log, which is as good as nothing. */
export const holdsRun = (folder: string) =>
  existsSync(join(folder, MANIFEST_FILE)) ||
  (existsSync(join(folder, TRIALS_FILE)) && statSync(join(folder, TRIALS_FILE)).size > 0);

const REMEDY = "Mend that line, or delete it and run the experiment again to redo its trial.";

/** A later line for a trial replaces an earlier one, as when a failed trial is tried again. */
export class TrialLog {
  readonly #lines: JsonLog<StoredTrial>;
  readonly #renamed: (line: StoredTrial) => StoredTrial;
  /** By condition: how many lines it has, and the indices of its trials. */
  readonly #conditions = new Map<string, { lines: number; indices: number[] }>();
  #indexed = 0;

  /** `onTrial` sees every line as the log is opened. One from an earlier format has no `handed` or `written` there. */
  constructor(folder: string, mode: "read" | "append", onTrial?: (trial: StoredTrial) => void) {
    let manifest: Manifest | undefined;
    const manifestOf = () => (manifest ??= existsSync(join(folder, MANIFEST_FILE)) ? readManifest(folder) : undefined);
    this.#renamed = (line) => withArmRenamed(line, manifestOf);
    const layout = {
      schema: storedTrialSchema,
      keyOf: (line: StoredTrial) => trialKey(this.#renamed(line)),
      remedy: REMEDY,
    };
    this.#lines = new JsonLog(join(folder, TRIALS_FILE), layout, mode, (line, size) => {
      this.#note(line, size);
      onTrial?.(this.#renamed(line));
    });
  }

  #note(line: StoredTrial, size: number): void {
    const key = conditionKey(line);
    const condition = this.#conditions.get(key) ?? { lines: 0, indices: [] };
    this.#conditions.set(key, condition);
    condition.lines++;
    if (size > this.#indexed) condition.indices.push(this.#indexed++);
  }

  #trialOf(line: StoredTrial): StoredTrial {
    return migratedTrial(this.#renamed(line), (arm) => this.#lines.find(trialKey({ ...line, arm })));
  }

  get size(): number {
    return this.#lines.size;
  }

  get({ model, task, shots }: ConditionId, { item, sample }: Chain, arm: string): StoredTrial | undefined {
    const line = this.#lines.find(trialKey({ model, task, shots, item, arm, sample }));
    return line && this.#trialOf(line);
  }

  /** Counting trials in the order of their first lines. */
  at(index: number): StoredTrial {
    return this.#trialOf(this.#lines.at(index));
  }

  *entries(): Generator<StoredTrial> {
    for (let index = 0; index < this.size; index++) yield this.at(index);
  }

  /** It reads no other condition's lines. */
  *trialsOf(id: ConditionId): Generator<StoredTrial> {
    for (const index of this.#conditions.get(conditionKey(id))?.indices ?? []) yield this.at(index);
  }

  /** It grows whenever one of the condition's trials is added or replaced. */
  linesOf(id: ConditionId): number {
    return this.#conditions.get(conditionKey(id))?.lines ?? 0;
  }

  append(trial: StoredTrial): void {
    this.#lines.append({ format: FORMAT, ...trial });
    this.#note(trial, this.size);
  }

  close(): void {
    this.#lines.close();
  }
}
