// Messages are written once, in the command line's words. A program that calls the library gets them in its own.
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { flagOf } from "../../base/fields.js";
import { SPEC_KEYS } from "./spec.js";

const KEYS = new Map([...SPEC_KEYS, "by", "item", "budget", "sample", "modelAt"].map((key) => [flagOf(key), key]));
const WORD_VALUE = String.raw`\d+\/\d+|on|off|auto|user|assistant|text|number|expression|letter|index[01]|point|comma|cpu|cuda|vulkan|metal|windows-\d+`;
const COLUMN = /--column (?:'(\w+)=((?:[^']|'\\'')*)'|(\w+)=(\S*?)(?=[.,]?(?: |$)))/g;
const COLUMNS = new RegExp(`${COLUMN.source}(?: ${COLUMN.source})*`, "g");
const FLAG = new RegExp(String.raw`(?<=^|[ (])(--[a-z-]+)(?: (?:(${WORD_VALUE})|(\d+(?:\.\d+)?))\b)?`, "g");
/** The user's own text, or a command for a shell. */
const QUOTED = /("(?:[^"\\]|\\.)*"|`[^`]*`)/;

function asColumns(flags: string): string {
  const entries = [...flags.matchAll(COLUMN)].map(
    ([, quotedRole, quotedName, role = quotedRole, name = quotedName?.replaceAll("'\\''", "'")]) =>
      `${role}: ${JSON.stringify(name)}`,
  );
  return `columns: { ${entries.join(", ")} }`;
}

function asKey(whole: string, flag: string, word?: string, number?: string): string {
  const key = KEYS.get(flag);
  if (!key) return whole;
  return word || number ? `${key}: ${number ?? `"${word}"`}` : `"${key}"`;
}

/** "Add --top-p 0.9" becomes "Add topP: 0.9". Other programs' flags stay. */
export function inLibraryWords(message: string): string {
  const reworded = (text: string) =>
    text
      .replace(COLUMNS, asColumns)
      .replace(FLAG, asKey)
      .replace(/\b(same|this|own) command\b/g, "$1 call")
      .replace(/\bthat flag\b/g, "that setting");
  const parts = message.split(QUOTED);
  return parts.map((part, at) => (at % 2 === 0 ? reworded(part) : part)).join("");
}

export function rethrowInLibraryWords(error: unknown): never {
  if (!(error instanceof DocotError)) throw error;
  const message = inLibraryWords(error.message);
  const stack = error.stack?.replace(error.message, () => message);
  throw Object.assign(error, { message, stack, problem: inLibraryWords(error.problem) });
}

/** The same function, overloads included, but for the words of its errors. */
export const withLibraryErrors = <F extends (...inputs: never[]) => unknown>(call: F) =>
  ((...inputs) => {
    try {
      return call(...inputs);
    } catch (error) {
      rethrowInLibraryWords(error);
    }
  }) as F;

export const withLibraryNotices = ({ onEvent, ...options }: RunOptions): RunOptions => ({
  ...options,
  onEvent:
    onEvent &&
    ((event) => onEvent(event.type === "notice" ? { ...event, message: inLibraryWords(event.message) } : event)),
});
