import { DocotError } from "../../base/errors.js";
import { quotedList } from "../../base/files/delimited.js";
import type { BadRows } from "./bad-rows.js";
import { LiteralError, readLiterals } from "./literal.js";
import { isScalar, Struct, structAt, type Value } from "./table.js";

type HeaderTest = (names: string[]) => boolean;

const isStruct = (cell: Value | undefined) => cell instanceof Struct;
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
    return Array.isArray(cell) && isStruct(cell[0]) ? [[key, cell]] : [];
  });
}

function rowsInside(wrapper: Struct, path: string, isHeader: HeaderTest): Value[] {
  const isItem = (cell: Value | undefined) => isStruct(cell) && isHeader([...cell.keys()]);
  if ([...wrapper.values()].every(isItem))
    return [...wrapper].map(([id, row]) => (isStruct(row) ? structAt(row.position, [["id", id], ...row]) : row));
  const all = listsIn(wrapper);
  const ofItems = all.filter(([, list]) => isItem(list[0]));
  if (ofItems.length > 1) {
    const names = quotedList(ofItems.map(([key]) => key).slice(0, 5));
    throw new DocotError(`${path} holds several lists of items: ${names}.`, "Save the one to use as a file.");
  }
  return (ofItems[0] ?? all[0])?.[1] ?? [wrapper];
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
  isHeader: HeaderTest,
  bad: BadRows,
): { unit: "line" | "row"; rows: Struct[] } {
  const values = valuesIn(text, path, bad);
  const [first] = values;
  let rows = values.flat();
  if (values.length === 1 && isStruct(first)) {
    if (!isHeader([...first.keys()])) rows = rowsInside(first, path, isHeader);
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
