import { CsvError, type Options, parse } from "csv-parse/sync";
import { DocotError } from "../errors.js";
import { type Decoding, readText } from "./text.js";

export interface DelimitedTable {
  columns: string[];
  /** The columns in their places, with "" for one that has no name. */
  header: string[];
  delimiter: string;
  /** `line` is where the row starts. Every column has a value, trimmed; a missing cell is "". */
  rows: { line: number; values: Record<string, string> }[];
}

interface Row {
  line: number;
  cells: string[];
}

type HeaderTest = (cells: string[]) => boolean;

export class NoHeader extends DocotError {}

const DELIMITERS = [",", ";", "\t", "|"];
const LINES_SEARCHED_FOR_HEADER = 100;
const MEND_QUOTES = 'Put the whole cell in double quotes, and write each quote inside it as "".';

const filled = (cells: string[]) => cells.filter(Boolean);
export const quotedList = (names: string[]) => names.map((name) => `"${name}"`).join(", ");

/** The rows that are not blank. If the quoting is broken, `brokenAt` is the line where that row starts. */
function splitRows(text: string, firstLine: number, options: Options): { rows: Row[]; brokenAt?: number } {
  const rows: Row[] = [];
  let line = firstLine;
  const keep = (record: string[], { lines }: { lines: number }) => {
    const cells = record.map((cell) => cell.trim());
    if (cells.some(Boolean)) rows.push({ line, cells });
    line = firstLine + lines;
    return null;
  };
  try {
    parse(text, { ...options, record_delimiter: "\n", relax_column_count: true, ltrim: true, on_record: keep });
    return { rows };
  } catch (error) {
    if (error instanceof CsvError) return { rows, brokenAt: line };
    throw error;
  }
}

/** A stray quote, as in 5" nails, is text, unless it opens a cell and so may have swallowed the cells after it. */
function splitForgivingly(text: string, firstLine: number, delimiter: string, path: string): Row[] {
  const strict = splitRows(text, firstLine, { delimiter, rtrim: true });
  if (!strict.brokenAt) return strict.rows;
  const { rows, brokenAt } = splitRows(text, firstLine, { delimiter, relax_quotes: true });
  const runsOn = (cell: string) => cell.startsWith('"') && [delimiter, "\n", '\\"'].some((sign) => cell.includes(sign));
  const rest = rows.slice(strict.rows.length);
  const line = rest.find(({ cells }) => cells.some(runsOn))?.line ?? brokenAt;
  if (line) throw new DocotError(`${path}, line ${line}: the quotes do not pair up.`, MEND_QUOTES);
  return [...strict.rows, ...rest];
}

/** Each of the first lines, split in every way, with the way that gives most cells first. */
function headerCandidates(lines: string[]): (Row & { delimiter: string })[] {
  const declared = lines[0]?.match(/^"?sep=(.)/i)?.[1];
  return lines.slice(0, LINES_SEARCHED_FOR_HEADER).flatMap((_, index) => {
    if (declared && index === 0) return [];
    // A wrapped heading goes on over a few lines.
    const text = lines.slice(index, index + 10).join("\n");
    return (declared ? [declared] : DELIMITERS)
      .flatMap((delimiter) =>
        splitRows(text, index + 1, { delimiter, relax_quotes: true, to: 1 }).rows.map((row) => ({ ...row, delimiter })),
      )
      .filter(({ line }) => line === index + 1)
      .sort((one, other) => filled(other.cells).length - filled(one.cells).length);
  });
}

function findHeader(lines: string[], path: string, isHeader: HeaderTest, remedy: string) {
  const candidates = headerCandidates(lines);
  const header = candidates.find(({ cells }) => isHeader(cells));
  if (header) return header;
  const likeliest = candidates.find(({ cells }) => filled(cells).length > 1) ?? candidates[0];
  if (!likeliest) throw new DocotError(`${path} is empty.`, "Check that it was saved.");
  const found = quotedList(filled(likeliest.cells).map((cell) => cell.slice(0, 40)));
  throw new NoHeader(`${path} has no header with the columns needed; line ${likeliest.line} has ${found}.`, remedy);
}

/** Says what becomes of a faulty row. If it returns, the row is left out. */
export type OnBadRow = (error: DocotError, line: number) => void;

const refuse: OnBadRow = (error) => {
  throw error;
};

/** An unquoted "1,200" makes one cell too many and shifts the rest. Only a delimiter that ends every row is harmless. */
function withoutLongRows(rows: Row[], header: string[], delimiter: string, path: string, onBadRow: OnBadRow): Row[] {
  const shortest = rows.reduce((least, { cells }) => Math.min(least, cells.length), Number.POSITIVE_INFINITY);
  const width = Math.max(header.length, shortest);
  return rows.filter(({ line, cells }) => {
    if (cells.length <= width && !cells.slice(header.length).some(Boolean)) return true;
    const problem = `${path}, line ${line}: the row has ${cells.length} cells, but the header has ${header.length}.`;
    onBadRow(
      new DocotError(problem, `Put double quotes around any cell that holds ${JSON.stringify(delimiter)}.`),
      line,
    );
    return false;
  });
}

/** The rows of a file with no header. Its delimiter parts most of the first rows alike; a comma is the last choice. */
export function parseHeaderless(text: string, path: string): { delimiter: string; rows: Row[] } | undefined {
  const delimiter = ["\t", ";", "|", ","].find((delimiter) => {
    const { rows } = splitRows(text, 1, { delimiter, relax_quotes: true, to: LINES_SEARCHED_FOR_HEADER });
    return rows.filter(({ cells }) => cells.length > 1).length >= Math.max(1, rows.length * 0.6);
  });
  return delimiter ? { delimiter, rows: splitForgivingly(text, 1, delimiter, path) } : undefined;
}

export function parseDelimited(
  text: string,
  path: string,
  isHeader: HeaderTest,
  remedy: string,
  onBadRow = refuse,
): DelimitedTable {
  const lines = text.split("\n");
  const { line, delimiter } = findHeader(lines, path, isHeader, remedy);
  const [first, ...rest] = splitForgivingly(lines.slice(line - 1).join("\n"), line, delimiter, path);
  const header = first?.cells ?? [];
  const columns = filled(header);
  const twice = columns.find((name, index) => columns.indexOf(name) !== index);
  if (twice) throw new DocotError(`${path}, line ${line}: two columns are called "${twice}".`, "Rename one of them.");
  // Files that were joined end to end repeat the header.
  const body = rest.filter(({ cells }) => header.some((name, index) => name !== (cells[index] ?? "")));
  const rows = withoutLongRows(body, header, delimiter, path, onBadRow);
  const valuesOf = (cells: string[]) =>
    Object.fromEntries(header.flatMap((name, index) => (name ? [[name, cells[index] ?? ""]] : [])));
  return { columns, header, delimiter, rows: rows.map(({ line, cells }) => ({ line, values: valuesOf(cells) })) };
}

/** Reads CSV or TSV from the first row whose trimmed cells pass `isHeader`. If none does, the error ends in `remedy`. */
export function readDelimited(
  path: string,
  isHeader: HeaderTest,
  remedy = "Put the columns' names in the first row.",
  decoding?: Decoding,
): DelimitedTable {
  return parseDelimited(readText(path, decoding), path, isHeader, remedy);
}
