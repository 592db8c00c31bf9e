import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { readBytes } from "../../base/files/bytes.js";
import { NoHeader, parseDelimited, parseHeaderless, quotedList } from "../../base/files/delimited.js";
import { decodeText, unfenced } from "../../base/files/text.js";
import { BadRows } from "./bad-rows.js";
import { unfoldChats } from "./chats.js";
import { hasQuestionAndAnswer, holdsScores, type Mapped } from "./columns.js";
import { type GridRow, headerAdvice, isChoiceRow, numberedTable } from "./grid.js";
import { jsonRows, questionsIn } from "./json-rows.js";
import type { Layout } from "./layout.js";
import { cellText, isBlank, Struct, structAt, type Table } from "./table.js";

const ENCODING_REMEDY = "give the file's encoding, as in --encoding windows-1250, or save it as UTF-8";
const NAME_BOTH = 'It needs two columns, such as "question" and "answer".';
const ROWS_SEARCHED_FOR_HEADER = 100;

/** A file or a sheet, with the rows that were left out in reading it. */
export interface Part {
  table: Table;
  bad: BadRows;
  sheet?: string;
}

/** An object's members become columns too, named as in "question.stem". */
function tableOf(path: string, unit: Table["unit"], all: Struct[], mapped: Mapped = {}): Table {
  // A line's number tells nothing where rows share it, as in JSON that is written on one line.
  const shareLines = all.some((row, at) => row.position === all[at - 1]?.position);
  if (shareLines) for (const [at, row] of all.entries()) row.position = at + 1;
  const rows = all.filter((row) => ![...row.values()].every(isBlank)).flatMap((row) => questionsIn(row, path, mapped));
  const expands = new Map<string, boolean>();
  for (const row of rows) {
    // The loop also meets the entries that it adds, and so goes down every level.
    for (const [name, cell] of row) {
      if (!expands.has(name)) expands.set(name, !holdsScores(name));
      if (cell instanceof Struct && expands.get(name)) for (const [key, part] of cell) row.set(`${name}.${key}`, part);
    }
  }
  return { path, unit: shareLines ? "row" : unit, columns: [...expands.keys()], rows };
}

/** Reads one file. The content tells the format, since names mislead: LogiQA's JSON Lines are in a .txt file. */
class TableReader {
  readonly #mapped: Mapped;

  constructor(
    private readonly path: string,
    private readonly layout: Layout,
    private readonly onEvent: RunOptions["onEvent"],
  ) {
    this.#mapped = layout.columns ?? {};
  }

  async read(): Promise<Part[]> {
    const { path, layout, onEvent } = this;
    const bytes = readBytes(path);
    const magic = bytes.toString("latin1", 0, 4);
    if (magic === "PK\x03\x04") return this.#sheets(bytes);
    const bad = new BadRows(layout.skipBadRows);
    if (magic === "PAR1") {
      const { parquetRows } = await import("./parquet-rows.js");
      return [{ bad, table: tableOf(path, "row", await parquetRows(bytes, path), this.#mapped) }];
    }
    const text = unfenced(decodeText(bytes, path, { encoding: layout.encoding, onEvent, remedy: ENCODING_REMEDY }));
    const isJson =
      /^\s*(?:\{|\[\s*[{[\]])/.test(text) || (/\.(nd)?jsonl?(\.gz)?$/i.test(path) && /^\s*[{[]/m.test(text));
    if (!isJson) return [{ bad, table: this.#delimited(text, bad) }];
    const { unit, rows } = jsonRows(text, path, this.#mapped, bad);
    return [{ bad, table: tableOf(path, unit, rows, this.#mapped) }];
  }

  /** An item's options may be words such as "input" and "output". */
  readonly #isHeader = (names: string[]) => hasQuestionAndAnswer(names, this.#mapped) && !isChoiceRow(names);

  #delimited(text: string, bad: BadRows): Table {
    const { path } = this;
    try {
      const { rows, delimiter, ...names } = parseDelimited(text, path, this.#isHeader, NAME_BOTH, bad.lose);
      const structs = rows.map(({ line, values }) => structAt(line, Object.entries(values)));
      return { path, unit: "line", ...names, rows: structs, commaLikely: delimiter !== "," };
    } catch (error) {
      const grid = error instanceof NoHeader && parseHeaderless(text, path);
      if (!grid) throw error;
      const table = this.#numbered(grid.rows, { path, unit: "line", commaLikely: grid.delimiter !== "," }, bad);
      if (table) return table;
      throw new DocotError(error.problem, headerAdvice(grid.rows, this.#mapped));
    }
  }

  #numbered(rows: GridRow[], place: Pick<Table, "path" | "unit" | "commaLikely">, bad: BadRows): Table | undefined {
    const found = numberedTable(rows, place, this.#mapped);
    if (!found) return undefined;
    this.onEvent?.({ type: "notice", message: found.notice });
    for (const { line } of found.tooLong) {
      const problem = `${place.path}, ${place.unit} ${line}: the row has more cells than the first.`;
      bad.lose(new DocotError(problem, "Put double quotes around any cell that holds the delimiter."), line);
    }
    return found.table;
  }

  #headed(path: string, rows: GridRow[]): Table | undefined {
    const start = rows.slice(0, ROWS_SEARCHED_FOR_HEADER).findIndex(({ cells }) => this.#isHeader(cells.map(cellText)));
    const header = rows[start]?.cells.map(cellText);
    if (!header) return undefined;
    const twice = header.find((name, at) => name && header.indexOf(name) !== at);
    if (twice) throw new DocotError(`${path}: two columns are called "${twice}".`, "Rename one of them.");
    const structOf = ({ line, cells }: GridRow) =>
      structAt(
        line,
        header.flatMap((name, at) => (name ? [[name, cells[at] ?? null] as const] : [])),
      );
    return { ...tableOf(path, "row", rows.slice(start + 1).map(structOf)), header };
  }

  /** Sheets with no items, such as one of notes, are passed over. */
  async #sheets(bytes: Buffer): Promise<Part[]> {
    const all = await (await import("./workbook-rows.js")).workbookSheets(bytes, this.path);
    const sheets = all.filter(({ rows }) => rows.length > 0);
    const partsBy = (read: (path: string, rows: GridRow[], bad: BadRows) => Table | undefined) =>
      sheets.flatMap(({ name, rows }) => {
        const bad = new BadRows(this.layout.skipBadRows);
        const table = read(sheets.length > 1 ? `${this.path}, sheet "${name}"` : this.path, rows, bad);
        return table?.rows.length ? [{ table, bad, sheet: name }] : [];
      });
    const headed = partsBy((path, rows) => this.#headed(path, rows));
    const parts =
      headed.length > 0 ? headed : partsBy((path, rows, bad) => this.#numbered(rows, { path, unit: "row" }, bad));
    const passed = sheets.map(({ name }) => name).filter((name) => !parts.some(({ sheet }) => sheet === name));
    if (parts.length === 0) {
      const first = sheets[0]?.rows
        .map(({ cells }) => cells.map(cellText).filter(Boolean))
        .find((row) => row.length > 1);
      const found = first ? `; its first row has ${quotedList(first.map((cell) => cell.slice(0, 40)))}` : "";
      throw new DocotError(
        `${this.path} has no items under a header with the columns needed${found}.`,
        headerAdvice(sheets[0]?.rows ?? [], this.#mapped),
      );
    }
    if (passed.length > 0)
      this.onEvent?.({ type: "notice", message: `${this.path}: found no items in the sheets ${quotedList(passed)}.` });
    return parts;
  }
}

/** Bad rows are counted too, so that mending one renames no other item. */
function numberRows(rows: Struct[], lostLines: number[]): void {
  let lost = 0;
  for (const [at, row] of rows.entries()) {
    while ((lostLines[lost] ?? Number.POSITIVE_INFINITY) < row.position) lost++;
    row.number = at + lost + 1;
  }
}

/** The table in a JSON Lines, JSON, CSV, TSV or Parquet file, or those in a workbook. */
export async function readParts(path: string, layout: Layout, onEvent?: RunOptions["onEvent"]): Promise<Part[]> {
  const parts = await new TableReader(path, layout, onEvent).read();
  for (const { table, bad } of parts) {
    numberRows(table.rows, bad.lostLines);
    unfoldChats(table);
  }
  return parts;
}
