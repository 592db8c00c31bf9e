import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import type { Item } from "../item.js";
import { readAnswers } from "./answers.js";
import { chooseColumns, keyOf } from "./columns.js";
import { readGoldAnswer } from "./gold-answer.js";
import { uniqueIds } from "./ids.js";
import type { Layout } from "./layout.js";
import { readContext, readReasoning } from "./prose.js";
import { readTable } from "./read-table.js";
import { Field } from "./table.js";
import { askAbout } from "./truth-answers.js";

export type { Layout } from "./layout.js";

function readQuestion(field: Field): string {
  const question = field.text();
  if (!question) throw field.error("the question is missing", "Fill it in, or delete the row.");
  if (/^((grand |sub-?)?totals?|sum|summe|gesamt|average|mean):?$/i.test(question))
    throw field.error(`"${question}" heads a row of totals, not an item`, "Delete the row.");
  return question;
}

/** The items of a JSON Lines, JSON, CSV, TSV or Parquet file, in its order. */
export async function readItems(path: string, layout: Layout = {}, { onEvent }: RunOptions = {}): Promise<Item[]> {
  const table = await readTable(path, layout, onEvent);
  if (table.rows.length === 0)
    throw new DocotError(`${path} has no items.`, "Give a file with a question and an answer in each row.");
  const columns = chooseColumns(table, layout.columns);
  const readColumn = <T>(column: string | undefined, read: (field: Field) => T): T[] =>
    column ? table.rows.map((row) => read(new Field(table, row, column))) : [];

  const questions = readColumn(columns.question, readQuestion);
  const golds = readColumn(columns.answer, readGoldAnswer);
  const { answers, options, statements } = readAnswers(table, columns, golds, layout);
  const premises = keyOf(columns.context ?? "") === "premises";
  const contexts = readColumn(columns.context, (field) => readContext(field, premises));
  const reasonings = readColumn(columns.reasoning, readReasoning);
  const writtenIds = readColumn(columns.id, (field) => field.text());

  return uniqueIds(table.rows.map((_, row) => writtenIds[row] ?? "")).map((id, row) => {
    const [question = "", answer = "", context] = [questions[row], answers[row], contexts[row]];
    const reasoning = reasonings[row] || golds[row]?.steps;
    return {
      id,
      question: statements ? askAbout(question) : question,
      answer,
      ...(context && { context }),
      ...(options && { options: options[row] }),
      ...(reasoning && { reasoning }),
    };
  });
}
