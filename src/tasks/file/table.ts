import { stripVTControlCharacters } from "node:util";
import { DocotError } from "../../base/errors.js";
import { LIMITS } from "../../base/limits.js";
import type { Layout } from "./layout.js";

/** A value stored as a number, not as text. It is kept as digits, since a double holds only 15 of them. */
export class Numeral {
  constructor(readonly digits: string) {}
}

export class Struct extends Map<string, Value> {
  /** The line where it starts or, in Parquet, the row. */
  position = 0;
  /** Among its table's rows, from 1. */
  number = 0;
  /** Its own file, in a table that joins several. */
  source?: Pick<Table, "path" | "unit">;
  /** Its id if it has none of its own. Default: its number. */
  fallbackId?: string;
}

export type Value = string | Numeral | Value[] | Struct | null;

/** What every format is read into. */
export interface Table {
  path: string;
  unit: "line" | "row";
  columns: string[];
  /** The columns as a spreadsheet numbers them, if that counts some with no name. */
  header?: string[];
  /** What the columns of a file with no header are taken for. */
  guessedColumns?: Layout["columns"];
  rows: Struct[];
  /** Where the comma is the decimal mark, spreadsheets part cells with semicolons or tabs. */
  commaLikely?: boolean;
}

export const structAt = (position: number, entries: Iterable<readonly [string, Value]> = []): Struct =>
  Object.assign(new Struct(entries), { position });

export const isScalar = (cell: Value): cell is string | Numeral | null =>
  !Array.isArray(cell) && !(cell instanceof Struct);

export const isBlank = (cell: Value) => cell === null || (typeof cell === "string" && !cell.trim());

export const cellText = (cell: Value = null) =>
  cell instanceof Numeral ? cell.digits : typeof cell === "string" ? cell.trim() : "";

export const excerpt = (text: string) => JSON.stringify(text.length > 50 ? `${text.slice(0, 50)}…` : text);

const TOO_LONG = `the text is longer than the limit of ${LIMITS.itemCharacters} characters`;
const SPREADSHEET_ERROR = /^#(NAME\?|REF!|VALUE!|DIV\/0!|NUM!|N\/A|ERROR!)$/;

/** One cell, which knows its place. */
export class Field {
  constructor(
    private readonly table: Table,
    private readonly row: Struct,
    readonly column: string,
  ) {}

  get cell(): Value {
    return this.row.get(this.column) ?? null;
  }

  error(problem: string, remedy: string): DocotError {
    const { path, unit } = this.row.source ?? this.table;
    return new DocotError(`${path}, ${unit} ${this.row.position}, field "${this.column}": ${problem}.`, remedy);
  }

  /** The cell, or a part of it, just as it is written. */
  exactText(part = this.cell): string {
    if (!isScalar(part))
      throw this.error(
        "there is a list or an object where text belongs",
        "Give text there, or name another field with --column.",
      );
    if (part instanceof Numeral) return part.digits;
    if (part && part.length > LIMITS.itemCharacters) throw this.error(TOO_LONG, "Shorten it, or delete the row.");
    return part ?? "";
  }

  /** The same, trimmed and cleaned. */
  text(part = this.cell): string {
    const text = stripVTControlCharacters(this.exactText(part)).replaceAll("\0", "").replace(/\r\n?/g, "\n").trim();
    if (SPREADSHEET_ERROR.test(text)) throw this.error(`${text} is a spreadsheet's error`, "Type the cell in as text.");
    return text;
  }
}
