import { DocotError } from "../../base/errors.js";
import { type Choice, choiceAnswers } from "./choice-answers.js";
import { type Columns, keyOf } from "./columns.js";
import type { GoldAnswer } from "./gold-answer.js";
import type { Layout } from "./layout.js";
import { unpacked } from "./literal.js";
import { numberAnswers, refuseZeroedDigits } from "./number-answers.js";
import { readOptions } from "./options.js";
import { Field, type Table } from "./table.js";
import { truthAnswers } from "./truth-answers.js";

/** What each row is answered with, in the rows' order. */
export interface Answers {
  answers: string[];
  options?: string[][];
  /** Whether the question column holds statements to judge, as FOLIO's does. */
  statements?: boolean;
}

const NAME_THE_OPTIONS = "Name the options' columns with --column options=a,b,c";

/** Every row with its options, or none. */
function readChoices(table: Table, columns: Columns, golds: GoldAnswer[]): Choice[] {
  const fields = table.rows.map((row) => columns.options.map((column) => new Field(table, row, column)));
  const all = fields.map(readOptions);
  const choices = golds.flatMap((gold, row) => (all[row] ? { gold, options: all[row] } : []));
  const lacking = fields[all.indexOf(undefined)]?.[0];
  if (choices.length === 0 || !lacking) return choices;
  throw lacking.error("this item has no options, but others have", "Give options to all, or make two files.");
}

/** Indexes into options that were not recognised would pass for numbers, and every score would be wrong. */
function refuseStrayIndexes({ columns: names, rows }: Table, columns: Columns, golds: GoldAnswer[]): void {
  const [first] = golds;
  if (!first || !golds.every(({ text }) => /^\d(\.0)?$/.test(text))) return;
  const used = Object.values(columns).flat();
  const holdsLists = (name: string) => rows.every((row) => Array.isArray(unpacked(row.get(name) ?? null)));
  const hasNumberedTwin = (name: string) =>
    /1$|[_ ]a$/i.test(name) && names.includes(name.replace(/.$/, nextCharacter));
  const suspect = names.find((name) => !used.includes(name) && (holdsLists(name) || hasNumberedTwin(name)));
  if (!suspect && !/label|index|idx|option|choice/.test(keyOf(columns.answer))) return;
  throw first.field.error(
    `${first.text} could be a number, or an index into options${suspect ? ` such as "${suspect}"` : " that are missing"}`,
    `${NAME_THE_OPTIONS}, or add --answers number.`,
  );
}

const nextCharacter = (character: string) => String.fromCharCode(character.charCodeAt(0) + 1);

export function readAnswers(
  table: Table,
  columns: Columns,
  golds: GoldAnswer[],
  { answers, decimal }: Layout,
): Answers {
  const choices = readChoices(table, columns, golds);
  const refuse = (problem: string, remedy: string) =>
    new DocotError(`${table.path} ${problem}, which --answers ${answers} does not fit.`, remedy);
  if (choices.length > 0) {
    if (answers === "number")
      throw refuse("has options", "Use --answers text, index0 or index1, or drop the options with --column options=.");
    return { answers: choiceAnswers(choices, answers), options: choices.map(({ options }) => options.texts) };
  }
  if (answers === "number") return { answers: numberAnswers(golds, decimal, table.commaLikely) };

  const statements = keyOf(columns.question) === "conclusion";
  const truth = truthAnswers(golds, statements);
  if (truth) return { answers: truth.answers, options: golds.map(() => [...truth.options]), statements };
  if (answers) throw refuse("has no options", `${NAME_THE_OPTIONS}; docot cannot score free-text answers.`);

  refuseStrayIndexes(table, columns, golds);
  const numbers = numberAnswers(golds, decimal, table.commaLikely);
  refuseZeroedDigits(golds, numbers);
  return { answers: numbers };
}
