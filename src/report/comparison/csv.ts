import type { Comparison, ComparisonTable } from "../../analysis/compare/compare.js";
import type { ComparedCell, Series } from "../../analysis/compare/series.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { csvLines, type Field } from "../../base/spreadsheet.js";

type Row = Record<string, Field>;

function cellRow(cell: ComparedCell, { by }: ComparisonTable, { runs, confounds }: Series): Row {
  const { label, model, stage, step, task, shots, items, sizes, accuracy, verdicts, unfinished, warnings } = cell;
  const ofSizes = EDGES.flatMap((edge) => [
    [edge, sizes[edge]?.effect],
    [`${edge}_low`, sizes[edge]?.interval[0]],
    [`${edge}_high`, sizes[edge]?.interval[1]],
    [`${edge}_arm`, sizes[edge]?.arm],
  ]);
  const ofVerdicts = (["strict", "paper"] as const).flatMap((rule) =>
    [...EDGES, "structure" as const].map((part) => [`${rule}_${part}`, verdicts[rule][part]]),
  );
  return {
    ...{ by, label, model, task, shots, run: runs.findIndex((run) => run.includes(label)) + 1, stage, step, items },
    ...Object.fromEntries([...ofSizes, ["accuracy", accuracy], ...ofVerdicts]),
    finished: unfinished === 0,
    warnings: warnings.map(({ code }) => code).join(" "),
    confounds: confounds.map(({ code }) => code).join(" "),
  };
}

/** A row for each row of the tables of sizes, unrounded. The tests are in the JSON. */
export function comparisonCsv({ tables, margin, alpha }: Comparison): string {
  const rows = tables.flatMap((table) =>
    table.series.flatMap((series) => series.cells.map((cell) => ({ ...cellRow(cell, table, series), margin, alpha }))),
  );
  return csvLines([Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))]);
}
