import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import type { Item } from "../item.js";
import { readAnswers } from "./answers.js";
import type { BadRows } from "./bad-rows.js";
import { type Columns, chooseColumns, keyOf } from "./columns.js";
import { uniqueIds } from "./ids.js";
import type { Layout } from "./layout.js";
import { otherColumns } from "./other-columns.js";
import { readContext, readReasoning } from "./prose.js";
import type { Answered, AnswerKind } from "./rows.js";
import { Field, isScalar, type Struct, type Table } from "./table.js";

export interface Reading extends Layout {
  /** Decides the order of options that have to be shuffled. Default 0. */
  seed?: number;
  /** The kind of answer of the items, when these rows are their demonstrations. */
  like?: AnswerKind;
}

function readQuestion(field: Field): string {
  const question = field.text();
  if (!question) throw field.error("the question is missing", "Fill it in, or delete the row.");
  if (/^((grand |sub-?)?totals?|sum|summe|gesamt|average|mean):?$/i.test(question))
    throw field.error(`"${question}" heads a row of totals, not an item`, "Delete the row.");
  return question;
}

function idsOf(table: Table, { id }: Columns): string[] {
  const written = (row: Struct) => {
    const field = id === undefined ? undefined : new Field(table, row, id);
    return field && isScalar(field.cell) ? field.text() : "";
  };
  return uniqueIds(table.rows.map(written), (at) => table.rows[at]?.fallbackId ?? String(table.rows[at]?.number));
}

/** Shards record a hash of their items as JSON, so the keys keep their order. */
function inFixedOrder({ id, question, answer, context, options, reasoning, aliases, columns }: Item): Item {
  const item: Item = { id, question, answer };
  if (context) item.context = context;
  if (options) item.options = options;
  if (reasoning) item.reasoning = reasoning;
  if (aliases) item.aliases = aliases;
  if (columns) item.columns = columns;
  return item;
}

/** A table's items, in its order. */
export function itemsIn(table: Table, reading: Reading, bad: BadRows, { onEvent }: RunOptions = {}): Answered {
  const { path, rows } = table;
  if (rows.length === 0)
    throw new DocotError(`${path} has no items.`, "Give a file with a question and an answer in each row.");
  const columns = chooseColumns(table, { ...table.guessedColumns, ...reading.columns });
  const ids = idsOf(table, columns);
  const premises = keyOf(columns.context ?? "") === "premises";
  const othersOf = otherColumns(table, columns);

  const unanswered = bad.keep(rows, (row, at) => {
    const read = (column: string | undefined, reader: (field: Field) => string) =>
      column ? reader(new Field(table, row, column)) : "";
    const input = read(columns.input, (field) => field.text());
    const question = read(columns.question, readQuestion);
    const item: Omit<Item, "answer"> = { id: ids[at] ?? "", question: input ? `${question}\n${input}` : question };
    const context = read(columns.context, (field) => readContext(field, premises));
    const reasoning = read(columns.reasoning, readReasoning);
    const others = othersOf(row, item.id);
    if (context) item.context = context;
    if (reasoning) item.reasoning = reasoning;
    if (others) item.columns = others;
    return { row, item };
  });
  const { seed = 0, like } = reading;
  const answered = readAnswers(unanswered, { table, columns, layout: reading, bad, seed, like });
  for (const message of bad.notices(path, answered.items.length)) onEvent?.({ type: "notice", message });
  return { ...answered, items: answered.items.map(inFixedOrder) };
}
