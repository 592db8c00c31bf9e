import { stringify } from "csv-stringify/sync";
import { terminalSafe } from "./terminal-safe.js";

export type Field = string | number | boolean | null | undefined;

/** Some spreadsheets skip blanks before a formula, and some take the full-width signs too. */
const FORMULA = /^(?:\t|\s*[=+\-@＝＋－＠])/;
const NEGATIVE_NUMBER = /^-(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

/** csv-stringify's own guard would turn an answer of -3 into text. */
function inert(original: string): string {
  const text = terminalSafe(original);
  return FORMULA.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
}

/** Rows of CSV in which no text is a formula. Some spreadsheets split at semicolons and tabs too, so those are quoted. */
export const csvLines = (rows: Field[][]): string =>
  stringify(rows, { cast: { string: inert, boolean: String }, quoted_match: /[;\t]/ });
