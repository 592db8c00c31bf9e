import { appendFileSync, closeSync, existsSync, ftruncateSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import type { z } from "zod";
import { CompactMap } from "../base/compact-map.js";
import { DocotError, messageOf } from "../base/errors.js";
import { type Line, readLines } from "../base/files/lines.js";
import { describeIssue } from "../base/json-file.js";
import { LIMITS, megabytes } from "../base/limits.js";
import { confirmLock } from "../base/lock.js";
import { tryJson } from "../base/parse-json.js";

export interface LogLayout<T> {
  schema: z.ZodType<T>;
  keyOf(entry: T): string;
  /** What to do about a damaged line. */
  remedy: string;
}

type Position = [start: number, end: number];

/**
 * An append-only file of JSON lines. A later line with the same key replaces an earlier one. Only positions are kept in
 * memory, since prompts make up most of a large run.
 */
export class JsonLog<T> {
  readonly #path: string;
  readonly #folder: string;
  readonly #layout: LogLayout<T>;
  readonly #file: number;
  readonly #positions = new CompactMap<Position>(2);
  #end = 0;
  #lacksNewline = false;
  #writeFailure?: Error;

  /** `onEntry` sees every line as the log is opened, oldest first, with the number of keys so far. */
  constructor(path: string, layout: LogLayout<T>, mode: "read" | "append", onEntry?: (entry: T, size: number) => void) {
    this.#path = path;
    this.#folder = dirname(path);
    this.#layout = layout;
    try {
      this.#file = openSync(path, mode === "read" ? "r" : "a+");
    } catch (error) {
      throw new DocotError(
        `Cannot open a file of the run: ${messageOf(error)}.`,
        "Check that the run folder is whole, and its permissions.",
      );
    }
    try {
      for (const line of readLines(this.#file, path)) {
        this.#index(line, onEntry);
        confirmLock(this.#folder);
      }
      if (mode === "append") ftruncateSync(this.#file, this.#end);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  #index({ text, number, start, end, terminated }: Line, onEntry?: (entry: T, size: number) => void): void {
    const { json, fault } = tryJson(text.trim());
    // A write that was cut short: its work is done again. Many lines joined by carriage returns are not that.
    if (fault && !terminated && !text.includes("\r")) return;
    this.#end = end;
    this.#lacksNewline = !terminated;
    if (text.trim() === "") return;

    const parsed = this.#layout.schema.safeParse(json);
    if (!parsed.success) {
      throw new DocotError(
        `${this.#path}, line ${number}, is damaged (${fault ?? describeIssue(parsed.error)}).`,
        this.#layout.remedy,
      );
    }
    this.#positions.set(this.#layout.keyOf(parsed.data), [start, end]);
    onEntry?.(parsed.data, this.size);
  }

  /** The number of keys. */
  get size(): number {
    return this.#positions.size;
  }

  /** The latest entry for a key, counting keys in the order of their first lines. */
  at(index: number): T {
    return this.#read(this.#positions.at(index));
  }

  find(key: string): T | undefined {
    const position = this.#positions.get(key);
    return position && this.#read(position);
  }

  #read([start, end]: Position): T {
    const bytes = Buffer.allocUnsafe(end - start);
    readSync(this.#file, bytes, 0, bytes.length, start);
    return JSON.parse(bytes.toString().trim());
  }

  append(entry: T): void {
    // Nothing may follow a torn line, or it would be damage in the middle of the file.
    if (this.#writeFailure) throw this.#writeFailure;
    const bytes = Buffer.from(`${this.#lacksNewline ? "\n" : ""}${JSON.stringify(entry)}\n`);
    if (bytes.length > LIMITS.lineBytes) {
      throw new DocotError(
        `A line for ${this.#path} is longer than the limit of ${megabytes(LIMITS.lineBytes)}.`,
        "Use shorter items or fewer --shots.",
      );
    }
    confirmLock(this.#folder);
    try {
      appendFileSync(this.#file, bytes);
    } catch (error) {
      this.#writeFailure = new DocotError(
        `Cannot write ${this.#path}: ${messageOf(error)}.`,
        "Make room, and run the same command to resume.",
      );
      throw this.#writeFailure;
    }
    this.#positions.set(this.#layout.keyOf(entry), [this.#end, this.#end + bytes.length]);
    this.#end += bytes.length;
    this.#lacksNewline = false;
  }

  close(): void {
    // Work that is still under way must not write to whatever file gets this descriptor next.
    this.#writeFailure ??= new Error(`${this.#path} is closed.`);
    closeSync(this.#file);
  }
}

/** The latest entry for each key, or none if there is no such file. */
export function readLatest<T>(path: string, layout: LogLayout<T>): T[] {
  const entries = new Map<string, T>();
  if (existsSync(path)) new JsonLog(path, layout, "read", (entry) => entries.set(layout.keyOf(entry), entry)).close();
  return [...entries.values()];
}
