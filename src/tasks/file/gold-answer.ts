import { lastBoxed } from "../answers/boxed.js";
import { unpacked } from "./literal.js";
import { member } from "./options.js";
import { type Field, Numeral, Struct, type Value } from "./table.js";
import { isNumber } from "./written-number.js";

/** A row's answer as written, before the whole file shows how to read it. */
export interface GoldAnswer {
  field: Field;
  text: string;
  /** Whether the file stores it as a number, whose decimal mark is never in doubt. */
  numeral: boolean;
  /** Whether it is a number, stored as one or not. */
  isNumber: boolean;
  /** The worked solution, if the answer ends one. */
  steps: string;
  /** The rest of a list of answers. */
  others: string[];
}

/** GSM8K's way: steps with <<calculator notes>>, then "#### 18". */
export function splitAtHashes(text: string): { steps: string; final: string } | undefined {
  const [marked, final] = text.match(/(?<!#)####(?!#)\s*(.*)$/) ?? [];
  if (!marked || final === undefined) return undefined;
  const steps = text.slice(0, -marked.length).replace(/<<[^<>\n]*>>/g, "");
  return { steps: steps.trim(), final };
}

/** A solution as GSM8K, MATH or a model writes it. */
function splitSolution(text: string): { steps: string; final: string } | undefined {
  const hashed = splitAtHashes(text);
  if (hashed) return hashed;
  const boxed = /^\$*\\boxed\b.*\}\$*\.?$/.test(text) && text.lastIndexOf("\\boxed") <= 2 ? undefined : lastBoxed(text);
  if (boxed !== undefined) return { steps: text, final: boxed };
  const stated = /(?<=^|\n|[.!?] )(?:(?:so|thus|hence|therefore),? )?the (?:final )?answer is:? (.+?)\.?$/i.exec(text);
  return stated?.[1] ? { steps: text.slice(0, stated.index).trim(), final: stated[1] } : undefined;
}

/** A list, or an object as SQuAD and TriviaQA write. In a cell of text, "[1, 2]" is an interval and no list. */
function answersIn(cell: Value): Value[] {
  const value = unpacked(cell);
  if (value instanceof Struct) {
    const main = member(value, /^(text|value|spans)$/i);
    return main === null ? [cell] : [main, member(value, /^aliases$/i) ?? []].flat();
  }
  if (!Array.isArray(value)) return [cell];
  const isList = value.length === 1 || (value.length > 0 && value.every((part) => !(part instanceof Numeral)));
  if (value !== cell && !(isList && value.every((part) => !Array.isArray(part)))) return [cell];
  return value.flatMap((part) => (part instanceof Struct ? answersIn(part) : [part]));
}

export const readAliases = (field: Field) =>
  answersIn(field.cell)
    .flatMap((part) => (part === field.cell ? field.text().split(/\s*[|;]\s*/) : field.text(part)))
    .filter(Boolean);

export function readGoldAnswer(field: Field): GoldAnswer {
  const [cell = null, ...rest] = answersIn(field.cell);
  const written = field.text(cell);
  const { steps = "", final = written } = splitSolution(written) ?? {};
  // Both ="12" and '12 keep a spreadsheet from rounding a number.
  const text = final.replace(/^="(.*)"$|^'(-?\d[^']*)$/, "$1$2");
  if (!text) throw field.error("the answer is missing", "Fill it in, or delete the row.");
  const others = rest.map((part) => field.text(part)).filter((other) => other && other !== written);
  return { field, text, numeral: cell instanceof Numeral, isNumber: isNumber(text), steps, others };
}

export function refuseSeveral({ field, others }: GoldAnswer): void {
  if (others.length > 0) throw field.error(`there are ${others.length + 1} answers`, "docot scores one; keep one.");
}
