// The items of rows that have options, wherever the file keeps those.
import { basename } from "node:path";
import { DocotError } from "../../base/errors.js";
import type { Item } from "../item.js";
import type { BadRows } from "./bad-rows.js";
import { choiceAnswers, namesAnOption } from "./choice-answers.js";
import { keyOf } from "./columns.js";
import { readGoldAnswer, refuseSeveral } from "./gold-answer.js";
import { splitOffOptions } from "./inline-options.js";
import { readDistractors, readScores, shuffled } from "./marked-options.js";
import { LETTERS, type Options } from "./options.js";
import { type Answered, itemOf, misfitFlag, type Row, type Source, type Unanswered } from "./rows.js";
import { excerpt, Field, isBlank, type Struct } from "./table.js";
import { truthOptions } from "./truth-answers.js";
import { isNumber } from "./written-number.js";

export function asChoices(rows: (Row & { options?: Options })[], lacking: string, source: Source): Answered {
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
export function asLabels(
  rows: Row[],
  { options, indexes }: { options: string[]; indexes: number[] },
  bad: BadRows,
): Item[] {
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

export function asMarked(rows: Unanswered[], { table, columns, bad, seed }: Source): Answered {
  const file = basename(table.path);
  const items = bad.keep(rows, ({ row, item }): Item => {
    const field = (column: string) => new Field(table, row, column);
    const { scores, answer, distractors } = columns;
    const marked = scores
      ? readScores(field(scores))
      : readDistractors(readGoldAnswer(field(answer)), distractors.map(field));
    const choice = shuffled(marked, { seed, file, row: row.number - 1 }, field(scores ?? answer));
    // StrategyQA's target is the answer and then the facts behind it: "Yes. Frost is common in December."
    const target = scores && scores !== answer && typeof row.get(answer) === "string" ? field(answer).text() : "";
    const facts = target.startsWith(`${marked.right}. `) ? target.slice(marked.right.length + 2).trim() : "";
    return { ...item, ...choice, ...(facts && !item.reasoning && { reasoning: facts }) };
  });
  return { items, shuffled: true };
}

/** Beside a plain "answer" of numbers or of yes and no, wrong answers are an extra, and the question stays open. */
export function isMarked({ table, columns: { answer, scores, distractors }, layout }: Source): boolean {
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
export function withInlineOptions(rows: Row[], { table, columns }: Source, insisted: boolean) {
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
