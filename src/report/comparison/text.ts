import type { Comparison } from "../../analysis/compare/compare.js";
import { paragraphs, tableLines, WIDTH, wrap } from "../format.js";
import { type Detail, type Sheet, sheetsOf } from "./sheets.js";

const FEWEST_COLUMNS = 3;

/** A group's heading stands outside the columns, so that a long one does not widen them. */
function lines({ head, groups }: Sheet): string[] {
  if (groups.length === 0) return [];
  const rows = groups.flatMap(({ heading, rows }) =>
    rows.map(([first, ...rest]) => [`${heading ? "  " : ""}${first}`, ...rest]),
  );
  const table = tableLines([head, ...rows]);
  const body = table.splice(-rows.length);
  return [
    ...table,
    ...groups.flatMap(({ heading, rows }) => [...(heading ? [heading] : []), ...body.splice(0, rows.length)]),
  ];
}

/** Columns that would pass the edge go into a further table, with the first column again. */
function fitted(sheet: Sheet): string[][] {
  const { head, groups } = sheet;
  const some = (from: number, to: number) => {
    const pick = (row: string[]) => [...row.slice(0, 1), ...row.slice(from, to)];
    return lines({
      ...sheet,
      head: pick(head),
      groups: groups.map((group) => ({ ...group, rows: group.rows.map(pick) })),
    });
  };
  const fits = (from: number, to: number) => (some(from, to).at(-1)?.length ?? 0) <= WIDTH;
  const tables: string[][] = [];
  for (let from = 1, to = head.length; from < head.length; from = to, to = head.length) {
    while (to - from > FEWEST_COLUMNS && !fits(from, to)) to--;
    // The last columns of a table of sizes are its verdicts, which belong together.
    if (sheet.drawn && to < head.length) to = Math.min(to, from + FEWEST_COLUMNS);
    tables.push(some(from, to));
  }
  return tables;
}

export const sheetText = (sheet: Sheet) =>
  paragraphs([sheet.title], ...fitted(sheet), [sheet.legend.join(" "), ...sheet.caveats].map(wrap));

export const comparisonText = (comparison: Comparison, detail?: Detail) =>
  `${sheetsOf(comparison, detail).map(sheetText).join("\n\n\n")}\n`;
