import { unpacked } from "./literal.js";
import { type Field, Numeral } from "./table.js";

/** A row's answer as written, before the whole file shows how to read it. */
export interface GoldAnswer {
  field: Field;
  text: string;
  /** Whether the file stores it as a number, whose decimal mark is never in doubt. */
  numeral: boolean;
  /** What came before "####". */
  steps: string;
}

/** GSM8K's way: steps with <<calculator notes>>, then "#### 18". */
export function splitAtHashes(text: string): { steps: string; final: string } | undefined {
  const [marked, final] = text.match(/(?<!#)####(?!#)\s*(.*)$/) ?? [];
  if (!marked || final === undefined) return undefined;
  const steps = text.slice(0, -marked.length).replace(/<<[^<>\n]*>>/g, "");
  return { steps: steps.trim(), final };
}

export function readGoldAnswer(field: Field): GoldAnswer {
  const answers = [unpacked(field.cell)].flat();
  if (answers.length > 1) throw field.error(`there are ${answers.length} answers`, "docot scores one; keep one.");
  const [cell = null] = answers;
  const written = field.text(cell);
  const { steps = "", final = written } = splitAtHashes(written) ?? {};
  // Both ="12" and '12 keep a spreadsheet from rounding a number.
  const text = final.replace(/^="(.*)"$|^'(-?\d[^']*)$/, "$1$2");
  if (!text) throw field.error("the answer is missing", "Fill it in, or delete the row.");
  return { field, text, numeral: cell instanceof Numeral, steps };
}
