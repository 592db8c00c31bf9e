/** What a terminal would obey, or what would reorder a line: controls (but for newline and tab) and bidi marks. */
const ACTIVE = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const hex = (character: string, digits: number) => character.charCodeAt(0).toString(16).padStart(digits, "0");
const spelt = (character: string) =>
  NAMED[character] ?? (character <= "\xff" ? `\\x${hex(character, 2)}` : `\\u${hex(character, 4)}`);

/** Spells out, as in `\x1b`, what a terminal would obey. Newlines and tabs stay. */
export const terminalSafe = (text: string) => text.replace(ACTIVE, spelt);

/** For a name or a reason, where a newline would let it pass for a line of the report. */
export const oneLine = (text: string) => terminalSafe(text).replace(/[\n\t]/g, spelt);

/** A copy of plain data with `oneLine` applied to every key and text, so that tables measure what they will print. */
export function inOneLines<T>(value: T): T {
  if (typeof value === "string") return oneLine(value) as T;
  if (Array.isArray(value)) return value.map(inOneLines) as T;
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [oneLine(key), inOneLines(inner)])) as T;
}

/** JSON that parses to the very same value. `JSON.stringify` alone leaves C1 controls and bidi marks as they are. */
export const terminalSafeJson = (value: unknown, indent?: number) =>
  JSON.stringify(value, null, indent).replace(ACTIVE, (character) => `\\u${hex(character, 4)}`);

/** Quoted, if a shell would otherwise split it or read anything into it. */
export const shellWord = (word: string) =>
  /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
