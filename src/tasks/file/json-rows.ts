import { DocotError } from "../../base/errors.js";
import { quotedList } from "../../base/files/delimited.js";
import type { BadRows } from "./bad-rows.js";
import { isChat } from "./chats.js";
import { hasQuestionAndAnswer, type Mapped, surelyNames } from "./columns.js";
import { LiteralError, readLiterals } from "./literal.js";
import { isScalar, Struct, structAt, type Value } from "./table.js";

const isStruct = (cell: Value | undefined) => cell instanceof Struct;
const holdsObjects = (cell: Value) => Array.isArray(cell) && isStruct(cell[0]) && !isChat(cell);
/** The keys of its own values, as against those that only lead to other objects. */
const ownKeys = (struct: Struct) => [...struct].flatMap(([key, cell]) => (holdsObjects(cell) ? [] : key));

const hasContext = (struct: Struct, mapped: Mapped) =>
  ownKeys(struct).some((key) => !isStruct(struct.get(key)) && surelyNames("context", key, mapped));

/** An item, or a context with its questions. */
const isRow = (cell: Value | undefined, mapped: Mapped) =>
  isStruct(cell) && (hasQuestionAndAnswer([...cell.keys()], mapped) || hasContext(cell, mapped));
const isNumbered = (cell: Value) => isStruct(cell) && [...cell.keys()].every((key) => /^\d+$/.test(key));

/** One list or one numbered object for each column, as pandas and `datasets` write by default. */
function rowsOfColumns(columns: Struct): Struct[] {
  const rows = new Map<string, Struct>();
  for (const [name, column] of columns) {
    for (const [index, cell] of isScalar(column) ? [] : column.entries()) {
      const row = rows.get(String(index)) ?? structAt(rows.size + 1);
      rows.set(String(index), row.set(name, cell));
    }
  }
  return [...rows.values()];
}

/** The lists of objects anywhere under an object, by their keys. */
function listsIn(struct: Struct): [string, Value[]][] {
  return [...struct].flatMap(([key, cell]): [string, Value[]][] => {
    if (isStruct(cell)) return listsIn(cell);
    return holdsObjects(cell) ? [[key, [cell].flat()]] : [];
  });
}

const severalLists = (path: string, names: string[]) =>
  new DocotError(
    `${path} holds several lists of items: ${quotedList(names.slice(0, 5))}.`,
    "Save the one to use as a file.",
  );

function rowsInside(wrapper: Struct, path: string, mapped: Mapped): Value[] {
  const isItem = (cell: Value | undefined) => isRow(cell, mapped);
  if ([...wrapper.values()].every(isItem))
    return [...wrapper].map(([id, row]) => (isStruct(row) ? structAt(row.position, [["id", id], ...row]) : row));
  const all = listsIn(wrapper);
  const ofItems = all.filter(([, list]) => isItem(list[0]));
  if (ofItems.length > 1)
    throw severalLists(
      path,
      ofItems.map(([key]) => key),
    );
  return (ofItems[0] ?? all[0])?.[1] ?? [wrapper];
}

/**
 * A row that asks nothing itself stands for the questions that it lists, at any depth, as a story does in MuSR and an
 * article in SQuAD. Each gets the row's other fields.
 */
export function questionsIn(row: Struct, path: string, mapped: Mapped): Struct[] {
  const asks = (one: Struct) => ownKeys(one).some((key) => surelyNames("question", key, mapped));
  const listing = [...row].filter(([, cell]) => holdsObjects(cell));
  if (listing.length === 0 || asks(row) || hasQuestionAndAnswer(ownKeys(row), mapped)) return [row];
  const lists = listing.flatMap(([name, cell]) => {
    const inner = [cell].flat().flatMap((one) => (isStruct(one) ? questionsIn(one, path, mapped) : []));
    return inner.some((one) => asks(one) || (one.has("input") && hasContext(row, mapped))) ? { name, inner } : [];
  });
  const [list, second] = lists;
  if (second)
    throw severalLists(
      path,
      lists.map(({ name }) => name),
    );
  const shared = [...row].filter(([name]) => name !== list?.name);
  return list?.inner.map((one) => structAt(Math.max(row.position, one.position), [...shared, ...one])) ?? [row];
}

const faultIn = (path: string, line: number, { message }: LiteralError) =>
  new DocotError(`${path}, line ${line}: ${message}.`, "Mend the JSON there.");

/** In JSON Lines, a broken line spoils no other. */
function valuesByLine(lines: string[], path: string, bad: BadRows): Value[] {
  const valuesOf = (line: string, at: number) => {
    try {
      return readLiterals(line).map((value) => (isStruct(value) ? structAt(at + 1, value) : value));
    } catch (error) {
      if (!(error instanceof LiteralError)) throw error;
      bad.lose(faultIn(path, at + 1, error), at + 1);
      return [];
    }
  };
  return lines.flatMap(valuesOf);
}

function valuesIn(text: string, path: string, bad: BadRows): Value[] {
  try {
    return readLiterals(text);
  } catch (error) {
    if (!(error instanceof LiteralError)) throw error;
    const lines = text.split("\n");
    const whole = lines.filter((line) => /^\{.*\}\s*$/s.test(line)).length;
    if (whole > 1 && whole >= lines.filter((line) => line.trim()).length / 2) return valuesByLine(lines, path, bad);
    throw faultIn(path, error.line, error);
  }
}

/** JSON Lines, an array, or an object around one. */
export function jsonRows(
  text: string,
  path: string,
  mapped: Mapped,
  bad: BadRows,
): { unit: "line" | "row"; rows: Struct[] } {
  const values = valuesIn(text, path, bad);
  const [first] = values;
  let rows = values.flat();
  if (values.length === 1 && isStruct(first)) {
    if (!isRow(first, mapped)) rows = rowsInside(first, path, mapped);
    else if ([...first.values()].every((cell) => Array.isArray(cell) || isNumbered(cell)))
      return { unit: "row", rows: rowsOfColumns(first) };
  }
  const stray = rows.findIndex((row) => row !== null && !isStruct(row));
  if (stray < 0) return { unit: "line", rows: rows.filter(isStruct) };
  const before = rows.slice(0, stray).findLast(isStruct);
  throw new DocotError(
    `${path}: the ${before ? `entry after the one at line ${before.position}` : "first entry"} is not an object.`,
    'Write each item as {"question": ..., "answer": ...}.',
  );
}
