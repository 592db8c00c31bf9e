import { foldText } from "../answers/fold-text.js";
import { EXPRESSION } from "./expression.js";
import type { AnswerFormat } from "./format.js";
import { TEXT } from "./text.js";

const LATEX = /\\[a-z]{2}|[√π∞]|\w\^[\w{(-]/i;
const DATE = /\d([-/.])\d\d?\1\d/;
const FUNCTION_NAMES = /\b(?:sqrt|pi|sin|cos|tan|log|ln|exp|inf)\b/g;

/** Figures, signs and variables, with no word among them. A date is not a sum. */
const looksLikeMaths = (gold: string) =>
  LATEX.test(gold) ||
  (/[\d+=]/.test(gold) && !DATE.test(gold) && !/\p{L}{4}|\p{Lu}\p{Ll}{2}/u.test(gold.replace(FUNCTION_NAMES, "")));

/** The format for gold answers that have no options and are not all numbers. */
export function openFormatFor(golds: string[]): AnswerFormat {
  return golds.filter(looksLikeMaths).length > golds.length / 2 ? EXPRESSION : TEXT;
}

const KNOWN_SETS = [
  ["valid", "invalid"],
  ["plausible", "implausible"],
  ["correct", "incorrect"],
  ["positive", "negative"],
  ["positive", "negative", "neutral"],
  ["entailment", "contradiction", "neutral"],
];
const MOST_LABELS = 6;
/** With fewer items than this for each label, the answers may only happen to repeat. */
const ITEMS_PER_LABEL = 5;

/** The options, if the gold answers are a few labels that repeat. Their order does not depend on that of the rows. */
export function closedSetOf(golds: string[]): { options: string[]; indexes: number[] } | undefined {
  const folded = golds.map(foldText);
  const labels = new Map(folded.map((label, row) => [label, golds[row] ?? label]));
  if (labels.size > MOST_LABELS) return undefined;
  const seen = [...labels.keys()].sort();
  const known = KNOWN_SETS.find((set) => seen.every((label) => set.includes(label)));
  const repeats = seen.length > 1 && golds.length >= seen.length * ITEMS_PER_LABEL;
  if (!known && (!repeats || seen.some((label) => !/\p{L}{2}/u.test(label)) || openFormatFor(golds) !== TEXT))
    return undefined;
  const order = known ?? seen;
  return {
    options: known ?? seen.map((label) => labels.get(label) ?? label),
    indexes: folded.map((label) => order.indexOf(label)),
  };
}
