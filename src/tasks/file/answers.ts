// Finds out what kind of answer a table has, and reads every row's.
import { basename } from "node:path";
import { DocotError } from "../../base/errors.js";
import type { AnswerFormat } from "../formats/format.js";
import { NUMBER } from "../formats/number.js";
import { closedSetOf } from "../formats/open-answers.js";
import { contentOf, type Item } from "../item.js";
import type { Task } from "../task.js";
import type { BadRows } from "./bad-rows.js";
import { choiceAnswers, folded, namesAnOption } from "./choice-answers.js";
import { type Columns, keyOf } from "./columns.js";
import { type GoldAnswer, readAliases, readGoldAnswer, refuseSeveral } from "./gold-answer.js";
import { splitOffOptions } from "./inline-options.js";
import type { Layout } from "./layout.js";
import { unpacked } from "./literal.js";
import { readDistractors, readScores, shuffled } from "./marked-options.js";
import { isNumber, numberAliases, numberAnswers, refuseZeroedDigits } from "./number-answers.js";
import { areNumbers, checkNumber, formatFor, formatNamed, openAnswer, refuseUnscorable } from "./open-answers.js";
import { LETTERS, type Options, readOptions } from "./options.js";
import { excerpt, Field, isBlank, type Struct, type Table } from "./table.js";
import { askAbout, truthOptions } from "./truth-answers.js";

/** A row with all but its answer and options read. */
export interface Unanswered {
  row: Struct;
  item: Omit<Item, "answer">;
}

export interface AnswerKind {
  /** Of items without options. */
  format?: AnswerFormat;
  /** The options that every item was given, if the answers are a few words that repeat. */
  labels?: string[];
}

export interface Source {
  table: Table;
  columns: Columns;
  layout: Layout;
  bad: BadRows;
  seed: number;
  /** That of the items, when these rows are their demonstrations. */
  like?: AnswerKind;
}

type Row = Unanswered & { gold: GoldAnswer };
export interface Answered extends AnswerKind, Pick<Task, "earlierReading"> {
  items: Item[];
  /** The options were put in an order that the seed decides. */
  shuffled?: boolean;
}

const NAME_THE_OPTIONS = "Name the options' columns with --column options=a,b,c";

const misfitFlag = ({ table, layout }: Source, problem: string, remedy: string) =>
  new DocotError(`${table.path} ${problem}, which --answers ${layout.answers} does not fit.`, remedy);

function itemOf({ item, gold }: Row, answered: Pick<Item, "answer"> & Partial<Item>): Item {
  return item.reasoning || !gold.steps ? { ...item, ...answered } : { ...item, ...answered, reasoning: gold.steps };
}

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

function asNumbers(all: Row[], source: Source): Answered {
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

function asOpen(rows: Row[], format: AnswerFormat, source: Source): Answered {
  if (format === NUMBER) return asNumbers(rows, source);
  const { table, columns, bad } = source;
  const solved = rows.filter(({ gold }) => gold.steps).length >= rows.length / 2;
  const aliasesOf = ({ row }: Row) => (columns.aliases ? readAliases(new Field(table, row, columns.aliases)) : []);
  return { format, items: bad.keep(rows, (row) => itemOf(row, openAnswer(row.gold, aliasesOf(row), format, solved))) };
}

function asChoices(rows: (Row & { options?: Options })[], lacking: string, source: Source): Answered {
  const { table, layout, bad } = source;
  if (layout.answers === "number" || layout.answers === "expression")
    throw misfitFlag(
      source,
      "has options",
      "Use --answers text, index0 or index1, or drop the options with --column options=.",
    );
  const choices = bad.keep(rows, ({ options, ...row }) => {
    refuseSeveral(row.gold);
    if (options) return { ...row, options };
    const field = new Field(table, row.row, lacking);
    throw field.error("this item has no options, but others have", "Give options to all, or make two files.");
  });
  const answered = choiceAnswers(choices, layout.answers, bad);
  return { items: answered.map(([row, answer]) => itemOf(row, { answer, options: row.options.texts })) };
}

/** Every item gets the same options. `indexes` gives each row's, or -1. */
function asLabels(rows: Row[], { options, indexes }: { options: string[]; indexes: number[] }, bad: BadRows): Item[] {
  return bad.keep(rows, (row, at) => {
    refuseSeveral(row.gold);
    const answer = LETTERS[indexes[at] ?? -1];
    if (answer) return itemOf(row, { answer, options: [...options] });
    throw row.gold.field.error(
      `${excerpt(row.gold.text)} is none of ${options.join(", ")}, as other answers are`,
      "Write all answers one way, give each item its options, or add --answers text.",
    );
  });
}

function asMarked(rows: Unanswered[], { table, columns, bad, seed }: Source): Answered {
  const file = basename(table.path);
  // Bad rows keep their numbers, so that mending one changes no other item.
  const numbers = new Map(table.rows.map((row, at) => [row, at]));
  const items = bad.keep(rows, ({ row, item }): Item => {
    const field = (column: string) => new Field(table, row, column);
    const { scores, answer, distractors } = columns;
    const marked = scores
      ? readScores(field(scores))
      : readDistractors(readGoldAnswer(field(answer)), distractors.map(field));
    const choice = shuffled(marked, { seed, file, row: numbers.get(row) ?? 0 }, field(scores ?? answer));
    // StrategyQA's target is the answer and then the facts behind it: "Yes. Frost is common in December."
    const target = scores && scores !== answer && typeof row.get(answer) === "string" ? field(answer).text() : "";
    const facts = target.startsWith(`${marked.right}. `) ? target.slice(marked.right.length + 2).trim() : "";
    return { ...item, ...choice, ...(facts && !item.reasoning && { reasoning: facts }) };
  });
  return { items, shuffled: true };
}

/** Beside a plain "answer" of numbers or of yes and no, wrong answers are an extra, and the question stays open. */
function isMarked({ table, columns: { answer, scores, distractors }, layout }: Source): boolean {
  if (scores === answer) return true;
  if ((!scores && distractors.length === 0) || layout.answers === "number") return false;
  if (layout.columns?.options || /^(correct|best|right)/.test(keyOf(answer))) return true;
  const standsAlone = (row: Struct) => {
    const field = new Field(table, row, answer);
    const [cell = null] = [field.cell].flat();
    const text = typeof cell === "string" ? cell.trim() : cell && "digits" in cell ? cell.digits : "";
    return !isBlank(text) && (isNumber(text) || truthOptions([text], false) !== undefined);
  };
  return !table.rows.every(standsAlone);
}

/** The rows with their options taken out of the question, if that is where most have them. */
function withInlineOptions(rows: Row[], { table, columns }: Source, insisted: boolean) {
  const splits = rows.map(({ row, item }) => splitOffOptions(item.question, new Field(table, row, columns.question)));
  const named = rows.filter(({ gold }, at) => splits[at] && namesAnOption(gold.text, splits[at].options));
  if (insisted && !splits.some(Boolean))
    throw new DocotError(
      `${table.path}: no question in "${columns.question}" ends in options.`,
      'Write them one to a line, as "(A) red" or "- red", or leave out --column options.',
    );
  if (!insisted && named.length < rows.length / 2) return undefined;
  return rows.map((row, at) => {
    const split = splits[at];
    return split ? { ...row, item: { ...row.item, question: split.question }, options: split.options } : row;
  });
}

/** The answers of rows that have no column of options. */
function withoutOptionColumns(rows: Row[], source: Source): Answered {
  const { columns, layout, bad, like } = source;
  const golds = rows.map(({ gold }) => gold);
  const texts = golds.map(({ text }) => text);
  const given = formatNamed(layout.answers);
  if (given === NUMBER || (!layout.answers && (like?.format ?? NUMBER) === NUMBER && areNumbers(golds)))
    return asNumbers(rows, source);
  if (like?.format && like.format !== NUMBER) return asOpen(rows, like.format, source);
  if (layout.answers === "expression" && given) return asOpen(rows, given, source);

  const statements = keyOf(columns.question) === "conclusion";
  const isIndex = layout.answers?.startsWith("index") ?? false;
  const inline = layout.columns?.options === "" || statements ? undefined : withInlineOptions(rows, source, false);
  const truth = truthOptions(texts, statements);
  if (inline && !isIndex) {
    const { items } = asChoices(inline, columns.question, source);
    if (!truth || truth.indexes.includes(-1) || items.length < rows.length) return { items };
    const earlier = asLabels(rows, truth, bad);
    return { items, earlierReading: new Map(items.map((item, at) => [contentOf(item), earlier[at] ?? item])) };
  }
  if (truth && !(given && truth.indexes.includes(-1))) {
    const items = asLabels(rows, truth, bad);
    return { items: statements ? items.map((item) => ({ ...item, question: askAbout(item.question) })) : items };
  }
  if (given) return asOpen(rows, given, source);
  if (layout.answers) throw misfitFlag(source, "has no options", `${NAME_THE_OPTIONS}.`);

  const known = like?.labels?.map(folded);
  const hasAliases = columns.aliases !== undefined || golds.some(({ others }) => others.length > 0);
  if (!known) refuseUnscorable(golds);
  const closed = like?.labels
    ? { options: like.labels, indexes: texts.map((text) => known?.indexOf(folded(text)) ?? -1) }
    : !hasAliases && closedSetOf(texts);
  return closed
    ? { items: asLabels(rows, closed, bad), labels: closed.options }
    : asOpen(rows, formatFor(golds), source);
}

export function readAnswers(unanswered: Unanswered[], source: Source): Answered {
  if (isMarked(source)) return asMarked(unanswered, source);
  const { table, columns, bad } = source;
  const [first] = columns.options;
  const inQuestion = columns.options.length === 1 && first === columns.question;
  const rows = bad.keep(unanswered, ({ row, item }) => ({
    row,
    item,
    gold: readGoldAnswer(new Field(table, row, columns.answer)),
    options: inQuestion ? undefined : readOptions(columns.options.map((column) => new Field(table, row, column))),
  }));
  if (inQuestion) return asChoices(withInlineOptions(rows, source, true) ?? rows, columns.question, source);
  return first && rows.some(({ options }) => options)
    ? asChoices(rows, first, source)
    : withoutOptionColumns(rows, source);
}
