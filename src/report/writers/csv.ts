import { type CellReport, isFinished } from "../../analysis/cell-report.js";
import type { Comparison, ComparisonTable } from "../../analysis/compare/compare.js";
import type { ComparedCell, Series } from "../../analysis/compare/series.js";
import type { ArmSummary } from "../../analysis/effects/arm-summary.js";
import type { Contrast } from "../../analysis/effects/contrast.js";
import { flatResults } from "../../analysis/metrics.js";
import type { Report } from "../../analysis/report.js";
import { joined } from "../../analysis/sentence.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { csvLines, type Field } from "../../base/spreadsheet.js";
import type { ConditionId } from "../../design/trial.js";
import { allCaveats, caveatText, type Figure, type Table, type Value, valueText } from "../document.js";
import { lineupCaveats } from "../documents/comparison-caveats.js";
import { conditionSection } from "../documents/report.js";
import { groupName } from "../documents/tables.js";

interface ArmRow {
  report: Report;
  /** All that the other formats say beside these figures. */
  notes: string;
  cell: CellReport;
  name?: string;
  arm?: ArmSummary;
  contrast?: Contrast;
  by?: string;
  group?: string;
}

type Columns = Record<string, (row: ArmRow) => Field>;

const verdictColumns = (rule: "paper" | "strict"): Columns =>
  Object.fromEntries(
    [...EDGES, "structure" as const].map((part) => [
      `${rule}_${part}`,
      ({ cell }: ArmRow) => cell.verdicts[rule][part],
    ]),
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
  finished: ({ cell }) => isFinished(cell),
  warnings: ({ cell }) => cell.warnings.map(({ code }) => code).join(" "),
  notes: ({ notes }) => notes,
  strict_lost: ({ contrast }) => contrast?.strict?.answersLost,
  reasoned: ({ arm }) => arm?.reasoned,
  step: ({ cell }) => cell.step,
  stage: ({ cell }) => cell.stage,
};

/** With --by. They are empty in the rows of a whole cell. */
const GROUP_COLUMNS: Columns = { by: ({ by }) => by, group: ({ group }) => group };

function rowsOf(cell: CellReport, report: Report): ArmRow[] {
  const arms = Object.entries(cell.arms).map(([name, arm]) => ({ name, arm, contrast: cell.contrasts[name] }));
  const section = conditionSection(cell, report);
  const notes = joined([...allCaveats(section).map(caveatText), ...section.notes]).text;
  return (arms.length > 0 ? arms : [{}]).map((arm) => ({ report, cell, notes, ...arm }));
}

/** A row for each arm of each cell, unrounded. Every row has its cell's verdicts and warnings, so no filter drops them. */
export function csvReport(report: Report): string {
  const rows = report.cells.flatMap((cell) => [
    ...rowsOf(cell, report),
    ...(cell.by?.groups ?? []).flatMap((group) =>
      rowsOf({ ...group, step: cell.step, stage: cell.stage }, report).map((row) => ({
        ...row,
        by: cell.by?.column,
        group: groupName(group.value),
      })),
    ),
  ]);
  const columns = report.cells.some(({ by }) => by) ? { ...COLUMNS, ...GROUP_COLUMNS } : COLUMNS;
  return csvLines([Object.keys(columns), ...rows.map((row) => Object.values(columns).map((of) => of(row)))]);
}

function cellRow(cell: ComparedCell, { by }: ComparisonTable, series: Series): Record<string, Field> {
  const { runs, confounds } = series;
  const { label, model, stage, step, task, shots, items, accuracy, unfinished, warnings } = cell;
  return {
    ...{ by, label, model, task, shots, run: runs.findIndex((run) => run.includes(label)) + 1, stage, step, items },
    ...flatResults(cell, accuracy),
    finished: unfinished === 0,
    warnings: warnings.map(({ code }) => code).join(" "),
    confounds: confounds.map(({ code }) => code).join(" "),
    notes: lineupCaveats(series).map(caveatText).join(" "),
  };
}

/** A row for each row of the tables of sizes, unrounded. The tests are in the JSON. */
export function comparisonCsv({ tables, margin, alpha }: Comparison): string {
  const rows = tables.flatMap((table) =>
    table.series.flatMap((series) => series.cells.map((cell) => ({ ...cellRow(cell, table, series), margin, alpha }))),
  );
  return csvLines([Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))]);
}

type Column = [name: string, fields: Field[]];

/** A column of figures gives one column for each of their numbers, and holds no text. */
function columnsOf(name: string, values: (Value | undefined)[]): Column[] {
  const figures = values.map((value) => (typeof value === "object" ? value : undefined));
  if (!figures.some(Boolean)) return [[name, values.map((value) => value && valueText(value))]];
  if (figures.some((figure) => figure?.isDrawing)) return [];
  const numbers = (of: (figure: Figure) => number | undefined) =>
    figures.map((figure) => (figure && Number.isFinite(of(figure)) ? of(figure) : undefined));
  const parts = [...new Set(figures.flatMap((figure) => Object.keys(figure?.parts ?? {})))].map(
    (part): Column => [`${name} (${part})`, numbers(({ parts }) => parts?.[part])],
  );
  const onlyParts = parts.length > 0 && figures.every((figure) => figure?.value === undefined);
  return onlyParts ? parts : [[name, numbers(({ value }) => value)], ...parts];
}

/** One table, with figures unrounded. Every row has its caveats and what all its `cells` share, so that no filter drops them. */
export function tableCsv({ head, groups, caveats }: Table, cells: ConditionId[]): string {
  const rows = groups.flatMap(({ heading, rows }) => rows.map((row) => ({ ...row, heading })));
  const ifAny = (name: string, of: (row: (typeof rows)[number]) => Field): Column[] =>
    rows.some((row) => (of(row) ?? "") !== "") ? [[name, rows.map(of)]] : [];
  const [first = [], ...rest] = head.map((heading, at) =>
    columnsOf(
      heading.replaceAll("\n", " ") || "measure",
      rows.map(({ values }) => values[at]),
    ),
  );
  const own = [
    ...ifAny("group", ({ heading }) => heading),
    ...first,
    ...ifAny("detail", ({ note }) => note),
    ...rest.flat(),
    ...ifAny("notes", () => caveats.map(caveatText).join(" ")),
  ];
  const about = (["model", "task", "shots"] as const).filter((key) => key !== head[0]?.toLowerCase());
  const shared = (key: keyof ConditionId) =>
    new Set(cells.map((cell) => cell[key])).size === 1 ? cells[0]?.[key] : undefined;
  const columns = [...about.flatMap((key) => ifAny(key, (row) => row.condition?.[key] ?? shared(key))), ...own];
  return csvLines([columns.map(([name]) => name), ...rows.map((_, at) => columns.map(([, fields]) => fields[at]))]);
}
