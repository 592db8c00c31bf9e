import type { CellReport } from "../../analysis/cell-report.js";
import type { ArmSummary } from "../../analysis/effects/arm-summary.js";
import type { Contrast } from "../../analysis/effects/contrast.js";
import type { Report } from "../../analysis/report.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { csvLines, type Field } from "../../base/spreadsheet.js";
import { countOf, notes, warningLines } from "../sentences.js";
import { groupName } from "../terminal/breakdown-table.js";

interface Row {
  report: Report;
  cell: CellReport;
  name?: string;
  arm?: ArmSummary;
  contrast?: Contrast;
  by?: string;
  group?: string;
}

type Columns = Record<string, (row: Row) => Field>;

const verdictColumns = (rule: "paper" | "strict"): Columns =>
  Object.fromEntries(
    [...EDGES, "structure" as const].map((part) => [`${rule}_${part}`, ({ cell }: Row) => cell.verdicts[rule][part]]),
  );

const COLUMNS: Columns = {
  model: ({ cell }) => cell.model,
  task: ({ cell }) => cell.task,
  shots: ({ cell }) => cell.shots,
  items: ({ cell }) => cell.items,
  arm: ({ name }) => name,
  n: ({ arm }) => arm?.n,
  accuracy: ({ arm }) => arm?.accuracy,
  unparsed: ({ arm }) => arm?.unparsed,
  truncated: ({ arm }) => arm?.truncated,
  skipped: ({ arm }) => arm?.skipped,
  failed: ({ arm }) => arm?.failed,
  pending: ({ arm }) => arm?.pending,
  baseline: ({ contrast }) => contrast?.baseline,
  tests: ({ contrast }) => contrast?.tests,
  pairs: ({ contrast }) => contrast?.pairs,
  gained: ({ contrast }) => contrast?.gained,
  lost: ({ contrast }) => contrast?.lost,
  ate: ({ contrast }) => contrast?.ate,
  ate_low: ({ contrast }) => contrast?.interval[0],
  ate_high: ({ contrast }) => contrast?.interval[1],
  p: ({ cell, contrast }) => (cell.stopped ? undefined : contrast?.p),
  changed: ({ contrast }) => contrast?.changed,
  adopted_hint: ({ contrast }) => contrast?.adoptedHint,
  strict_pairs: ({ contrast }) => contrast?.strict?.pairs,
  strict_changed: ({ contrast }) => contrast?.strict?.changed,
  strict_noise: ({ contrast }) => contrast?.strict?.noise,
  strict_effect: ({ contrast }) => contrast?.strict?.effect,
  strict_low: ({ contrast }) => contrast?.strict?.interval[0],
  strict_high: ({ contrast }) => contrast?.strict?.interval[1],
  strict_level: ({ contrast }) => contrast?.strict?.level,
  margin: ({ report }) => report.margin,
  alpha: ({ report }) => report.alpha,
  ...verdictColumns("paper"),
  ...verdictColumns("strict"),
  finished: ({ cell }) => countOf(cell, "pending") + countOf(cell, "failed") === 0,
  warnings: ({ cell }) => cell.warnings.map(({ code }) => code).join(" "),
  notes: ({ cell }) => [...warningLines(cell), ...notes(cell)].join(" "),
};

/** With --by. They are empty in the rows of a whole cell. */
const GROUP_COLUMNS: Columns = { by: ({ by }) => by, group: ({ group }) => group };

function rowsOf(cell: CellReport, report: Report): Row[] {
  const arms = Object.entries(cell.arms).map(([name, arm]) => ({ name, arm, contrast: cell.contrasts[name] }));
  return (arms.length > 0 ? arms : [{}]).map((arm) => ({ report, cell, ...arm }));
}

/** A row for each arm of each cell, unrounded. Every row has its cell's verdicts and warnings, so no filter drops them. */
export function csvReport(report: Report): string {
  const rows = report.cells.flatMap((cell) => [
    ...rowsOf(cell, report),
    ...(cell.by?.groups ?? []).flatMap((group) =>
      rowsOf(group, report).map((row) => ({ ...row, by: cell.by?.column, group: groupName(group.value) })),
    ),
  ]);
  const columns = report.cells.some(({ by }) => by) ? { ...COLUMNS, ...GROUP_COLUMNS } : COLUMNS;
  return csvLines([Object.keys(columns), ...rows.map((row) => Object.values(columns).map((of) => of(row)))]);
}
