import { appendFileSync, closeSync, ftruncateSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { DocotError, messageOf } from "../errors.js";
import { describeIssue } from "../json-file.js";
import { type Line, readLines } from "./lines.js";
import { type CellId, type StoredTrial, storedTrialSchema, trialKey } from "./trial.js";

export const TRIALS_FILE = "trials.jsonl";

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/**
 * The append-only log of trials. A later line for a trial replaces an earlier one, as when a failed trial is tried
 * again. Only positions are kept in memory, since prompts make up most of a large run.
 */
export class TrialLog {
  readonly #path: string;
  readonly #file: number;
  readonly #positions = new Map<string, { start: number; end: number }>();
  #end = 0;
  #lacksNewline = false;
  #writeFailure?: Error;

  /** `onTrial` sees every line as the log is opened, oldest first. */
  constructor(folder: string, mode: "read" | "append", onTrial?: (trial: StoredTrial) => void) {
    this.#path = join(folder, TRIALS_FILE);
    try {
      this.#file = openSync(this.#path, mode === "read" ? "r" : "a+");
    } catch (error) {
      throw new DocotError(
        `Cannot open the trials: ${messageOf(error)}.`,
        "Check that the run folder is whole, and its permissions.",
      );
    }
    try {
      for (const line of readLines(this.#file)) this.#index(line, onTrial);
      if (mode === "append") ftruncateSync(this.#file, this.#end);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #index({ text, number, start, end, terminated }: Line, onTrial?: (trial: StoredTrial) => void): void {
    const json = parseJson(text);
    // A write that was cut short: its trial is run again. Many lines joined by carriage returns are not that.
    if (json === undefined && !terminated && !text.includes("\r")) return;
    this.#end = end;
    this.#lacksNewline = !terminated;
    if (text.trim() === "") return;

    const parsed = storedTrialSchema.safeParse(json);
    if (!parsed.success) {
      throw new DocotError(
        `${this.#path}, line ${number}, is damaged (${json === undefined ? "not JSON" : describeIssue(parsed.error)}).`,
        "Mend that line, or delete it and run the experiment again to redo its trial.",
      );
    }
    const trial = parsed.data;
    this.#positions.set(trialKey(trial, trial.item, trial.arm), { start, end });
    onTrial?.(trial);
  }

  get(cell: CellId, item: string, arm: string): StoredTrial | undefined {
    const position = this.#positions.get(trialKey(cell, item, arm));
    if (!position) return undefined;
    const bytes = Buffer.allocUnsafe(position.end - position.start);
    readSync(this.#file, bytes, 0, bytes.length, position.start);
    return parseJson(bytes.toString()) as StoredTrial;
  }

  append(trial: StoredTrial): void {
    // Nothing may follow a torn line, or it would be damage in the middle of the file.
    if (this.#writeFailure) throw this.#writeFailure;
    const bytes = Buffer.from(`${this.#lacksNewline ? "\n" : ""}${JSON.stringify(trial)}\n`);
    try {
      appendFileSync(this.#file, bytes);
    } catch (error) {
      this.#writeFailure = new DocotError(
        `Cannot write ${this.#path}: ${messageOf(error)}.`,
        "Make room, and run the same command to resume.",
      );
      throw this.#writeFailure;
    }
    this.#positions.set(trialKey(trial, trial.item, trial.arm), { start: this.#end, end: this.#end + bytes.length });
    this.#end += bytes.length;
    this.#lacksNewline = false;
  }

  close(): void {
    closeSync(this.#file);
  }
}
