// The items of rows that have no options.
import type { AnswerFormat } from "../formats/format.js";
import { NUMBER } from "../formats/number.js";
import { keyOf } from "./columns.js";
import { type GoldAnswer, readAliases } from "./gold-answer.js";
import { unpacked } from "./literal.js";
import { numberAliases, numberAnswers, refuseZeroedDigits } from "./number-answers.js";
import { checkNumber, openAnswer } from "./open-answers.js";
import { type Answered, itemOf, NAME_THE_OPTIONS, type Row, type Source } from "./rows.js";
import { Field } from "./table.js";

const nextCharacter = (character: string) => String.fromCharCode(character.charCodeAt(0) + 1);

/** Indexes into options that were not recognised would pass for numbers, and every score would be wrong. */
function refuseStrayIndexes({ table: { columns: names, rows }, columns }: Source, golds: GoldAnswer[]): void {
  const [first] = golds;
  if (!first || !golds.every(({ text }) => /^\d(\.0)?$/.test(text))) return;
  const used = Object.values(columns).flat();
  const holdsLists = (name: string) => rows.every((row) => Array.isArray(unpacked(row.get(name) ?? null)));
  const hasNumberedTwin = (name: string) =>
    /1$|[_ ]a$/i.test(name) && names.includes(name.replace(/.$/, nextCharacter));
  const suspect = names.find((name) => !used.includes(name) && (holdsLists(name) || hasNumberedTwin(name)));
  // MAWPS lists its equations beside its solutions.
  const suspected = suspect && keyOf(columns.answer) !== "lsolutions";
  if (!suspected && !/label|index|idx|option|choice/.test(keyOf(columns.answer))) return;
  throw first.field.error(
    `${first.text} could be a number, or an index into options${suspect ? ` such as "${suspect}"` : " that are missing"}`,
    `${NAME_THE_OPTIONS}, or add --answers number.`,
  );
}

export function asNumbers(all: Row[], source: Source): Answered {
  const { table, layout, bad } = source;
  const rows = bad.keep(all, (row) => {
    checkNumber(row.gold);
    return row;
  });
  const golds = rows.map(({ gold }) => gold);
  if (!layout.answers) refuseStrayIndexes(source, golds);
  const numbers = numberAnswers(golds, layout.decimal, table.commaLikely);
  if (!layout.answers) refuseZeroedDigits(golds, numbers);
  const items = rows.map((row, at) => {
    const answer = numbers[at] ?? "";
    const aliases = numberAliases(row.gold, answer);
    return itemOf(row, aliases ? { answer, aliases } : { answer });
  });
  return { format: NUMBER, items };
}

export function asOpen(rows: Row[], format: AnswerFormat, source: Source): Answered {
  if (format === NUMBER) return asNumbers(rows, source);
  const { table, columns, bad } = source;
  const solved = rows.filter(({ gold }) => gold.steps).length >= rows.length / 2;
  const aliasesOf = ({ row }: Row) => (columns.aliases ? readAliases(new Field(table, row, columns.aliases)) : []);
  return { format, items: bad.keep(rows, (row) => itemOf(row, openAnswer(row.gold, aliasesOf(row), format, solved))) };
}
