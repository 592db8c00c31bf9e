// The items of rows that have no options.
import { EXPRESSION } from "../formats/expression.js";
import { type AnswerFormat, sameAnswer } from "../formats/format.js";
import { NUMBER } from "../formats/number.js";
import { columnFlag } from "./column-advice.js";
import { keyOf } from "./columns.js";
import { type GoldAnswer, readAliases } from "./gold-answer.js";
import { unpacked } from "./literal.js";
import { numberAliases, numberAnswers, refuseZeroedDigits } from "./number-answers.js";
import { checkNumber, openAnswer } from "./open-answers.js";
import { type Answered, itemOf, NAME_THE_OPTIONS, type Row, type Source } from "./rows.js";
import { excerpt, Field } from "./table.js";
import { isNumber, numberIn } from "./written-number.js";

const nextCharacter = (character: string) => String.fromCharCode(character.charCodeAt(0) + 1);

/** Indexes into options that were not recognised would pass for numbers, and every score would be wrong. */
function refuseStrayIndexes({ table: { columns: names, rows }, columns }: Source, golds: GoldAnswer[]): void {
  const [first] = golds;
  if (!first || !golds.every(({ text }) => /^\d(\.0)?$/.test(text))) return;
  const used = Object.values(columns).flat();
  const holdsLists = (name: string) => rows.every((row) => Array.isArray(unpacked(row.get(name) ?? null)));
  const seriesFrom = (name: string): string[] =>
    names.includes(name) ? [name, ...seriesFrom(name.replace(/.$/s, nextCharacter))] : [];
  const hasNumberedTwin = (name: string) => /1$|[_ ]a$/i.test(name) && seriesFrom(name).length > 1;
  const suspect = names.find((name) => !used.includes(name) && (holdsLists(name) || hasNumberedTwin(name)));
  // MAWPS lists its equations beside its solutions.
  const suspected = suspect && keyOf(columns.answer) !== "lsolutions";
  if (!suspected && !/label|index|idx|option|choice/.test(keyOf(columns.answer))) return;
  const options = suspect && hasNumberedTwin(suspect) ? seriesFrom(suspect).join() : suspect;
  throw first.field.error(
    `${first.text} could be a number, or an index into options${suspect ? ` such as "${suspect}"` : " that are missing"}`,
    `${options ? `For an index, add ${columnFlag("options", options)}` : NAME_THE_OPTIONS}. For a number, add --answers number.`,
  );
}

function aliasesOf({ row, gold }: Row, { table, columns: { aliases, answer } }: Source): string[] {
  return aliases && aliases !== answer ? readAliases(new Field(table, row, aliases)) : gold.others;
}

/** A list of texts is of ways to write one answer. Different numbers or expressions may as well be the parts of one. */
function refuseParts({ field, text }: GoldAnswer, others: string[], { columns }: Source): void {
  if (columns.aliases === columns.answer) return;
  const number = numberIn(text);
  const isSame = (other: string) =>
    (number !== undefined && numberIn(other) === number) ||
    sameAnswer(EXPRESSION.normalise(other), EXPRESSION.normalise(text), EXPRESSION.equal);
  const other = others.find((one) => !isSame(one));
  if (other === undefined) return;
  throw field.error(
    `the list holds different answers, ${excerpt(text)} and ${excerpt(other)}`,
    `If any one of them is right, add ${columnFlag("aliases", field.column)}. If all are needed, write them as one answer.`,
  );
}

export function asNumbers(all: Row[], source: Source): Answered {
  const { table, layout, bad } = source;
  const rows = bad.keep(all, (row) => {
    checkNumber(row.gold);
    // "7" may have "seven" beside it.
    refuseParts(row.gold, row.gold.others.filter(isNumber), source);
    return row;
  });
  const golds = rows.map(({ gold }) => gold);
  if (!layout.answers) refuseStrayIndexes(source, golds);
  const numbers = numberAnswers(golds, layout.decimal, table.commaLikely);
  if (!layout.answers) refuseZeroedDigits(golds, numbers);
  const items = rows.map((row, at) => {
    const answer = numbers[at] ?? "";
    const named = layout.columns?.aliases ? aliasesOf(row, source) : [];
    const all = [
      ...(numberAliases(row.gold, answer) ?? []),
      ...named.flatMap((one) => numberIn(one, layout.decimal) ?? []),
    ];
    const aliases = [...new Set(all)].filter((alias) => alias !== answer);
    return itemOf(row, aliases.length > 0 ? { answer, aliases } : { answer });
  });
  return { format: NUMBER, items };
}

export function asOpen(rows: Row[], format: AnswerFormat, source: Source): Answered {
  if (format === NUMBER) return asNumbers(rows, source);
  const solved = rows.filter(({ gold }) => gold.steps).length >= rows.length / 2;
  const items = source.bad.keep(rows, (row) => {
    if (format === EXPRESSION) refuseParts(row.gold, row.gold.others, source);
    return itemOf(row, openAnswer(row.gold, aliasesOf(row, source), format, solved));
  });
  return { format, items };
}
