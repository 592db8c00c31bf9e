// Rows of cells in which no header was recognised: the first row is either data, or names that docot does not know.
import { columnAdvice } from "./column-advice.js";
import { isColumnNumber, isKnownName, lackingIn, type Mapped } from "./columns.js";
import { LETTERS } from "./options.js";
import { cellText, isBlank, structAt, type Table, type Value } from "./table.js";
import { isNumber } from "./written-number.js";

export interface GridRow {
  line: number;
  cells: Value[];
}

const widthOf = ({ cells }: GridRow) => cells.findLastIndex((cell) => !isBlank(cell)) + 1;

/** Longer than a column's name would be, in any script. */
const isQuestion = (text: string) => /[?？=]/.test(text) || text.split(" ").length > 4 || /\P{ASCII}{12}/u.test(text);
const isShortAnswer = (text: string) => isNumber(text) || /^(\(?[A-Z]\)?|yes|no|true|false)$/i.test(text);

/** As in MMLU: a question, its options, and the letter of one. In a header, that letter would end a series. */
export function isChoiceRow(cells: string[]): boolean {
  const place = LETTERS.indexOf(cells.at(-1) ?? "");
  const endsSeries = place > 0 && cells.at(-2) === LETTERS[place - 1];
  return cells.length >= 4 && place >= 0 && place < cells.length - 2 && !endsSeries && isQuestion(cells[0] ?? "");
}

/** The layouts that are published with no header. */
function guessColumns(rows: GridRow[], width: number): Mapped | undefined {
  const sample = rows.slice(0, 20).map(({ cells }) => cells.slice(0, width).map(cellText));
  const [[question = "", answer = ""] = []] = sample;
  // Above questions, "Exported,2024" is no item.
  const startsWithItem = isQuestion(question) || (isNumber(answer) && !sample.some(([text = ""]) => isQuestion(text)));
  if (width === 2) return startsWithItem ? { question: "1", answer: "2" } : undefined;
  const endInLetters = sample.every((cells) => LETTERS.includes(cells.at(-1) ?? ""));
  if (!endInLetters || sample.filter(isChoiceRow).length <= sample.length / 2) return undefined;
  const options = Array.from({ length: width - 2 }, (_, at) => at + 2).join();
  return { question: "1", options, answer: String(width) };
}

function startsWithHeader([first, second]: GridRow[], { question, answer }: Mapped): boolean {
  const at = (row: GridRow | undefined, column = "") => cellText(row?.cells[Number(column) - 1]);
  if (isQuestion(at(first, question)) || isShortAnswer(at(first, answer))) return false;
  const outgrown = isShortAnswer(at(second, answer)) || isQuestion(at(second, question));
  return outgrown || (first?.cells.some((cell) => isKnownName(cellText(cell))) ?? false);
}

/** Titles above the data have one cell. */
function belowTitles(all: GridRow[]): GridRow[] {
  const filled = all.filter((row) => widthOf(row) > 0);
  const start = filled.findIndex((row) => widthOf(row) > 1);
  return filled.slice(Math.max(0, start));
}

const structsOf = (rows: GridRow[], columns: string[]) =>
  rows.map(({ line, cells }) =>
    structAt(
      line,
      columns.map((name, at) => [name, cells[at] ?? null]),
    ),
  );

/** The flags under which rows with no known header would be read. */
export function headerAdvice(all: GridRow[], mapped: Mapped): string {
  const rows = belowTitles(all);
  const first = rows[0]?.cells.map(cellText) ?? [];
  const isData = first.some((text) => isQuestion(text) || isNumber(text));
  const names = isData ? first.map((_, at) => String(at + 1)) : first;
  const { lacking, free } = lackingIn(names.filter(Boolean), isData ? {} : mapped);
  const body = rows.slice(Number(!isData));
  if (lacking.length === 0 || body.length === 0) return 'Put the items below a header such as "question", "answer".';
  const unknown = lacking.flatMap((role) =>
    mapped[role] && !isColumnNumber(mapped[role]) ? `It has no column "${mapped[role]}". ` : [],
  );
  return unknown.join("") + columnAdvice(lacking, free, { rows: structsOf(body, names) });
}

/** A table whose columns go by number, and a sentence on how it was read. Nothing if that would be a blind guess. */
export function numberedTable(all: GridRow[], place: Pick<Table, "path" | "unit" | "commaLikely">, mapped: Mapped) {
  const rows = belowTitles(all);
  const [first] = rows;
  if (!first) return undefined;
  const width = widthOf(first);
  const numbered = isColumnNumber(mapped.question) && isColumnNumber(mapped.answer);
  const guessedColumns = numbered ? undefined : guessColumns(rows, width);
  if (!numbered && !guessedColumns) return undefined;

  const hasHeader = numbered && startsWithHeader(rows, mapped);
  const widest = numbered ? rows.reduce((most, row) => Math.max(most, widthOf(row)), 0) : width;
  const names = Array.from({ length: widest }, (_, at) => (hasHeader && cellText(first.cells[at])) || String(at + 1));
  const columns = names.map((name, at) => (names.indexOf(name) === at ? name : String(at + 1)));
  const body = rows.slice(Number(hasHeader));
  const table: Table = {
    ...place,
    columns,
    guessedColumns,
    rows: structsOf(
      body.filter((row) => widthOf(row) <= widest),
      columns,
    ),
  };
  const how = guessedColumns
    ? `has no header, so its first column is taken as the question${width > 2 ? ", those between as options" : ""} and its last as the answer`
    : hasHeader
      ? `is read with ${place.unit} ${first.line} as its header`
      : "is read as having no header";
  return { table, notice: `${place.path} ${how}.`, tooLong: body.filter((row) => widthOf(row) > widest) };
}
