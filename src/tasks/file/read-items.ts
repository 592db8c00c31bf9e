import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import type { Item } from "../item.js";
import { readAnswers } from "./answers.js";
import type { BadRows } from "./bad-rows.js";
import { columnFlag } from "./column-advice.js";
import { type Columns, chooseColumns, keyOf } from "./columns.js";
import { splitAtHashes } from "./gold-answer.js";
import { uniqueIds } from "./ids.js";
import type { Layout } from "./layout.js";
import { unpacked } from "./literal.js";
import type { Answered, AnswerKind } from "./rows.js";
import { cellText, excerpt, Field, isScalar, Numeral, Struct, type Table, type Value } from "./table.js";

/** A last sentence that does nothing but give the answer. */
const ANSWER_STATEMENT =
  /(?<=^|\n|[.!?] )(?:(?:so|thus|hence|therefore),? )?(?:the )?(?:final |correct )?answer(?: is:?| ?:) ?\S+$/i;

const asSentence = (text: string) => (/[.!?:…。]["'”’)]*$/.test(text) ? text : `${text.replace(/\s*[,;]$/, "")}.`);

/** The texts of a list, whether stored as one or spelt out in a cell. A "[1, 2, 3]" in a cell stays as it is. */
function listedTexts(field: Field): string[] | undefined {
  const list = unpacked(field.cell);
  if (!Array.isArray(list)) return undefined;
  if (list !== field.cell && !list.every((part) => typeof part === "string")) return undefined;
  return list.map((part) => field.text(part));
}

/** Premises that come as one text have a line each. */
function readContext(field: Field, premises: boolean): string {
  const sentences = listedTexts(field) ?? (premises ? field.text().split(/\s*\n\s*/) : undefined);
  return sentences ? sentences.filter(Boolean).map(asSentence).join(" ") : field.text();
}

function readReasoning(field: Field): string {
  const text = listedTexts(field)?.filter(Boolean).join("\n") ?? field.text();
  return splitAtHashes(text)?.steps ?? text.replace(ANSWER_STATEMENT, "").trimEnd();
}

/** A list is of steps, and each gets a line. */
function readChain(field: Field): string {
  const chain = [field.cell]
    .flat()
    .map((part) => field.exactText(part))
    .join("\n");
  if (field.text(chain)) return chain;
  throw field.error("the chain is missing", "Fill it in, or delete the row.");
}

function asJson(cell: Value): string {
  if (cell instanceof Numeral) return cell.digits;
  if (Array.isArray(cell)) return `[${cell.map(asJson).join(", ")}]`;
  if (!(cell instanceof Struct)) return JSON.stringify(cell);
  return `{${[...cell].map(([key, part]) => `${JSON.stringify(key)}: ${asJson(part)}`).join(", ")}}`;
}

/** An object's members are columns of their own. */
function asText(cell: Value): string {
  if (cell === null || cell instanceof Struct) return "";
  return typeof cell === "string" ? cell.trim() : asJson(cell);
}

/** Gives, for a row, what its item does not hold already. Its own id is among that only if another row took it first. */
function otherColumns(table: Table, { id, ...columns }: Columns) {
  const used = Object.values(columns).flatMap((name) => name ?? []);
  const others = table.columns.filter((name) => !used.some((one) => name === one || name.startsWith(`${one}.`)));
  return (row: Struct, itemId: string): Record<string, string> | undefined => {
    const entries = others
      .map((name) => [name, asText(row.get(name) ?? null)] as const)
      .filter(([name, text]) => text && (name !== id || text !== itemId));
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
}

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

function systemNotices({ path, rows }: Table, { question }: Columns): string[] {
  const column = `${question}.system`;
  const system = cellText(rows.find((row) => row.has(column))?.get(column));
  if (!system) return [];
  const flag = columnFlag("question", `${column},${question}`);
  return [`${path}: docot's instruction replaces the system message ${excerpt(system)}. To keep it, add ${flag}.`];
}

function idsOf(table: Table, { id }: Columns): string[] {
  const written = (row: Struct) => {
    const field = id === undefined ? undefined : new Field(table, row, id);
    return field && isScalar(field.cell) ? field.text() : "";
  };
  return uniqueIds(table.rows.map(written), (at) => table.rows[at]?.fallbackId ?? String(table.rows[at]?.number));
}

/** Shards record a hash of their items as JSON, so the keys keep their order. */
function inFixedOrder({ id, question, answer, context, options, reasoning, chain, aliases, columns }: Item): Item {
  const item: Item = { id, question, answer };
  if (context) item.context = context;
  if (options) item.options = options;
  if (reasoning) item.reasoning = reasoning;
  if (chain) item.chain = chain;
  if (aliases) item.aliases = aliases;
  if (columns) item.columns = columns;
  return item;
}

/** A table's items, in its order. */
export function itemsIn(table: Table, reading: Reading, bad: BadRows, { onEvent }: RunOptions = {}): Answered {
  const { path, rows } = table;
  if (rows.length === 0)
    throw new DocotError(`${path} has no items.`, "Give a file with a question and an answer in each row.");
  // Demonstrations are not tested, so they need no chain.
  const columns = chooseColumns(table, {
    ...table.guessedColumns,
    ...reading.columns,
    ...(reading.like && { chain: "" }),
  });
  const ids = idsOf(table, columns);
  const premises = keyOf(columns.context ?? "") === "premises";
  const othersOf = otherColumns(table, columns);

  const unanswered = bad.keep(rows, (row, at) => {
    const read = (column: string | undefined, reader: (field: Field) => string) =>
      column ? reader(new Field(table, row, column)) : "";
    const rest = columns.restOfQuestion.map((column) => read(column, (field) => field.text()));
    const question = [read(columns.question, readQuestion), ...rest].filter(Boolean).join("\n");
    const item: Omit<Item, "answer"> = { id: ids[at] ?? "", question };
    const context = read(columns.context, (field) => readContext(field, premises));
    const reasoning = read(columns.reasoning, readReasoning);
    const others = othersOf(row, item.id);
    if (context) item.context = context;
    if (reasoning) item.reasoning = reasoning;
    if (columns.chain) item.chain = read(columns.chain, readChain);
    if (others) item.columns = others;
    return { row, item };
  });
  const { seed = 0, like } = reading;
  const answered = readAnswers(unanswered, { table, columns, layout: reading, bad, seed, like });
  for (const message of [...systemNotices(table, columns), ...bad.notices(path, answered.items.length)])
    onEvent?.({ type: "notice", message });
  return { ...answered, items: answered.items.map(inFixedOrder) };
}
