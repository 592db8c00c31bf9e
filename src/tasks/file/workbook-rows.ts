import readWorkbook from "read-excel-file/node";
import { DocotError, messageOf } from "../../base/errors.js";
import type { GridRow } from "./grid.js";
import { Numeral, type Value } from "./table.js";

/** A workbook stores 17 digits of which it shows 15: its 0.07 is 7.0000000000000007E-2. */
function shownDigits(stored: string): Numeral {
  const value = Number(Number(stored).toPrecision(15));
  // With an exponent, a number too long for a spreadsheet is later refused as having lost digits.
  return new Numeral(Math.abs(value) >= 1e15 ? value.toExponential() : String(value));
}

function toValue(cell: unknown): Value {
  if (cell instanceof Numeral || typeof cell === "string") return cell;
  if (cell instanceof Date) return cell.toJSON()?.replace(/T00:00:00.000Z$/, "") ?? null;
  return typeof cell === "boolean" ? (cell ? "True" : "False") : null;
}

/** The sheets of an .xlsx file. A formula gives the value that was saved with it. */
export async function workbookSheets(bytes: Buffer, path: string): Promise<{ name: string; rows: GridRow[] }[]> {
  try {
    const sheets = await readWorkbook(bytes, { parseNumber: shownDigits });
    return sheets.map(({ sheet, data }) => ({
      name: sheet,
      rows: data.map((cells, at) => ({ line: at + 1, cells: cells.map(toValue) })),
    }));
  } catch (error) {
    throw new DocotError(
      `Cannot read ${path} as an .xlsx workbook: ${messageOf(error).replace(/\.$/, "")}.`,
      'Save the sheet as .xlsx or "CSV UTF-8", or unpack the archive.',
    );
  }
}
