// Answers to questions that have no options: numbers, expressions or short text.
import type { DocotError } from "../../base/errors.js";
import { EXPRESSION } from "../formats/expression.js";
import type { AnswerFormat } from "../formats/format.js";
import { NUMBER } from "../formats/number.js";
import { openFormatFor } from "../formats/open-answers.js";
import { TEXT } from "../formats/text.js";
import type { Item } from "../item.js";
import type { GoldAnswer } from "./gold-answer.js";
import type { Layout } from "./layout.js";
import { excerpt } from "./table.js";

/** Among this share of numbers, other text is likelier a slip than an answer. */
const NEARLY_ALL = 0.75;
const MISSING = /^(nan|n\/?a|null|-)$/i;
const LETTER = /^\(?[A-Za-z][.)]?$/;
const DATE = /^\d{1,4}([-/.])(\p{L}{3}|\d\d?\1\d{1,4})/u;
const MATHS = /\\[a-z]{2}|[√π∞^]|^[([].*,.*[)\]]$/i;
const SENTENCE = /(?:\S\s+\S+){5}.*[.!?]$/s;
const LONGEST_BARE_ANSWER = 80;

const FORMATS_BY_FLAG: Partial<Record<NonNullable<Layout["answers"]>, AnswerFormat>> = {
  number: NUMBER,
  expression: EXPRESSION,
  text: TEXT,
};
export const formatNamed = (answers: Layout["answers"]) => answers && FORMATS_BY_FLAG[answers];

type Written = Pick<GoldAnswer, "text" | "isNumber">;

/** Whether the answers are numbers, but for rows that are faulty. */
export function areNumbers(golds: Written[]): boolean {
  const others = golds.filter((gold) => !gold.isNumber).map(({ text }) => text);
  const share = 1 - others.length / golds.length;
  if (others.some((text) => MATHS.test(text))) return false;
  const looksFaulty = (text: string) => [MISSING, LETTER, DATE, /^none$/i].some((pattern) => pattern.test(text));
  return share >= NEARLY_ALL || (others.length === 1 && share > 0.5) || (share >= 0.5 && others.every(looksFaulty));
}

const inMost = (golds: GoldAnswer[], holds: (gold: GoldAnswer) => boolean) => {
  const found = golds.filter(holds);
  return found.length > golds.length / 2 ? found[0] : undefined;
};

/** Taken as short text, these would make every reply wrong. */
export function refuseUnscorable(golds: GoldAnswer[]): void {
  const letter = inMost(golds, ({ text }) => /^\(?[A-J][.)]?$|^\([a-j]\)$/.test(text) || /^[a-e]$/.test(text));
  if (letter)
    throw letter.field.error(
      `${excerpt(letter.text)} looks like an option's letter, but the item has no options`,
      "Name their columns with --column options=a,b,c, or add --answers text if the letter is the answer.",
    );
  const prose = inMost(golds, ({ text }) => text.length > 1000 || SENTENCE.test(text));
  if (prose)
    throw prose.field.error(
      `${excerpt(prose.text)} is a sentence, and docot cannot score free-text answers`,
      "Name a column of short answers with --column answer=NAME, or add --answers text to match them word for word.",
    );
}

/** For answers that are not all numbers. A number speaks for mathematics only beside an answer that is. */
export function formatFor(golds: Written[]): AnswerFormat {
  const texts = golds.map(({ text }) => text);
  const others = golds.filter((gold) => !gold.isNumber).map(({ text }) => text);
  return openFormatFor(others.some((text) => MATHS.test(text)) ? texts : others);
}

export function checkNumber(gold: GoldAnswer): void {
  const { field, text } = gold;
  if (gold.isNumber) return;
  if (/^none$/i.test(text) || MISSING.test(text)) throw missing(gold);
  if (DATE.test(text))
    throw field.error(
      `${excerpt(text)} is a date, and not a number`,
      "If a spreadsheet made it of a number or fraction, format the column as text and type it again.",
    );
  if (LETTER.test(text))
    throw field.error(`${excerpt(text)} looks like an option's letter, but the item has no options`, "Give a number.");
  throw field.error(
    `${excerpt(text)} is not a number`,
    "Mend it, or add --answers text or --answers expression if such answers are meant.",
  );
}

const missing = ({ field, text }: GoldAnswer): DocotError =>
  field.error(`the answer is missing (${text})`, "Fill it in, or delete the row.");

/** `solved` says that the answers are taken from solutions, so that a long one is a solution that marks none. */
export function openAnswer(
  gold: GoldAnswer,
  listed: string[],
  format: AnswerFormat,
  solved: boolean,
): Pick<Item, "answer" | "aliases"> {
  const { field, text, others, steps } = gold;
  if (MISSING.test(text)) throw missing(gold);
  if (solved && !steps && (text.length > LONGEST_BARE_ANSWER || SENTENCE.test(text)))
    throw field.error("the solution marks no answer", String.raw`Put the answer in \boxed{}, or after "####".`);
  const answer = format.normalise(text);
  if (!format.accepts(answer))
    throw field.error(
      `${excerpt(text)} is too long or odd to be matched in a reply`,
      "Give a short answer on one line.",
    );
  const aliases = [...new Set([...others, ...listed].map(format.normalise))].filter(
    (alias) => alias !== answer && format.accepts(alias),
  );
  return aliases.length > 0 ? { answer, aliases } : { answer };
}
