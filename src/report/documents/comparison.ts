import type { Comparison, ComparisonTable } from "../../analysis/compare/compare.js";
import type { Difference } from "../../analysis/compare/differences.js";
import type { ComparedCell, Lineup, Series, Step } from "../../analysis/compare/series.js";
import { causesIn, type Size } from "../../analysis/effects/size.js";
import { pValueBeside, rangeBeside, share } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import { sumOf } from "../../analysis/stats/clusters.js";
import type { StrictVerdict } from "../../analysis/verdicts/strict.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { oneLine } from "../../base/terminal-safe.js";
import type { Cause } from "../../design/arms.js";
import {
  caveatsFrom,
  counted,
  type Document,
  ends,
  experimentOf,
  figure,
  plainRows,
  ranged,
  type Section,
  type Table,
  type Value,
} from "../document.js";
import { NUMERALS, percent, signed } from "../format.js";
import { changesSection, figureName } from "./changes.js";
import { lineupCaveats, sizesMeaning } from "./comparison-caveats.js";

export interface Detail {
  /** Show the `steps` in place of the `summary`. */
  pairwise?: boolean;
}

/** A table of sizes has the conditions that its figures are drawn from. */
export type ComparisonSection = Section & { drawn?: { lineup: Lineup; by: ComparisonTable["by"] } };

const MARKS = { present: "T", absent: "F", inconclusive: "?", untested: "-" };
const MARKS_LEGEND = "T present, F absent, ? inconclusive, - not tested";

const sizeValue = (size: Size | undefined, margin: number) =>
  size
    ? {
        text: `${share(size.effect)} ${rangeBeside(size.interval, margin).replaceAll("+", "")}`,
        value: size.effect,
        parts: ends(size.interval),
      }
    : "not measured";

const verdictText = (verdict: StrictVerdict) =>
  NUMERALS[verdict.structure] ? verdict.structure : EDGES.map((edge) => MARKS[verdict[edge]]).join(" / ");

const sizeRow = ({ label, sizes, accuracy, verdicts, items }: ComparedCell, causes: Cause[], margin: number) => [
  label,
  ...causes.map((cause) => sizeValue(sizes[cause], margin)),
  figure(accuracy),
  verdictText(verdicts.strict),
  verdictText(verdicts.paper),
  counted(items),
];

function sizesTable(title: string, lineup: Lineup, by: ComparisonTable["by"], rule: StrictRule): Table {
  const causes = causesIn(lineup.cells);
  const undecided = lineup.cells.some(({ verdicts }) => Object.values(verdicts).some((v) => !NUMERALS[v.structure]));
  return {
    kind: "sizes",
    breaksAfter: 3,
    title,
    head: [
      by,
      ...causes.map((cause) => `dependence on\nthe ${cause}`),
      "accuracy",
      "changed-answer\ntest",
      "accuracy test\n(Bao et al.)",
      "items",
    ],
    groups: plainRows(lineup.cells.map((cell) => sizeRow(cell, causes, rule.margin))),
    caption: [
      `${sizesMeaning(rule, causes)} The changed-answer test asks whether any treatment changes over ${percent(rule.margin)}.`,
      ...(undecided
        ? [`Where a test finds no structure, its marks are for reasoning / instruction: ${MARKS_LEGEND}.`]
        : []),
    ],
    caveats: lineupCaveats(lineup),
  };
}

function differenceRow(tested: Difference, alpha: number) {
  const { measure, pairs, values, difference, interval, correctedP } = tested;
  return [
    figureName(tested),
    counted(pairs),
    ...values.map((value) => figure(value, measure === "ate" ? signed : share)),
    figure(difference, signed, correctedP < alpha),
    ranged(interval),
    figure(correctedP, (p) => pValueBeside(p, alpha)),
  ];
}

function testsTable(title: string, series: Series, comparison: Comparison, { pairwise }: Detail): Table[] {
  const { alpha } = comparison;
  const shown: (Step & { cells?: number })[] = pairwise ? series.steps : series.summary;
  if (shown.length === 0) return [];
  const isTrend = ({ cells = 2 }: { cells?: number }) => cells > 2;
  const headingOf = (test: (typeof shown)[number]) =>
    isTrend(test)
      ? `Trend over ${test.cells} points, from ${test.from} to ${test.to}`
      : `${test.to} against ${test.from}`;
  const tested = shown.filter(({ differences }) => differences.length > 0);
  const legend = [
    "One model can pass a threshold that another just misses, so the differences are tested directly, on the items that all sides have.",
    tested.some(isTrend) &&
      "A trend's difference is the rise from first to last along a straight line through all of them, spaced by step where that is known and otherwise evenly; it can miss a rise that is later undone.",
    `* marks p < ${alpha} after Holm's correction over all ${pairwise ? comparison.tests : comparison.summaryTests} tests. The intervals are not corrected.`,
  ];
  const unrelated =
    !pairwise &&
    series.runs.length > 1 &&
    `These models are not known to be steps of one training run, so ${series.runs[0]?.at(-1)} is the reference. If they are, give docot compare --one-run.`;
  const unpaired = shown.map(
    (test) =>
      !tested.includes(test) &&
      `${headingOf(test)}: nothing can be paired. That needs the same items, with the same answers, and an arm in common.`,
  );
  return [
    {
      kind: "differences",
      breaksAfter: 3,
      title: `Differences between ${title.charAt(0).toLowerCase()}${title.slice(1)}`,
      head: ["", "items", "from", "to", "difference", `${percent(1 - alpha)} interval`, "corrected p"],
      groups: tested.map((test) => ({
        heading: headingOf(test),
        rows: test.differences.map((difference) => ({ values: differenceRow(difference, alpha) })),
      })),
      caption: legend.filter((line) => line !== false),
      caveats: caveatsFrom([unrelated, ...unpaired]),
    },
  ];
}

/** The paper's Table 5 or Table 4. */
function overviewTable({ title, by, rows, series }: ComparisonTable): Table[] {
  if (series.length < 2) return [];
  const cellOf = ({ cells }: Series, label: string) => cells.find((cell) => cell.label === label);
  // A mean over other tasks in each row would compare the tasks.
  const everywhere = series.filter((one) => rows.every((label) => typeof cellOf(one, label)?.accuracy === "number"));
  const showMean = everywhere.length > 1;
  const mean = (label: string) => sumOf(everywhere, (one) => cellOf(one, label)?.accuracy ?? 0) / everywhere.length;
  const byTask = (show: (cell: ComparedCell) => Value, label: string) =>
    series.map((one) => one.cells.filter((cell) => cell.label === label).map(show)[0] ?? "");
  const group = (heading: string, show: (cell: ComparedCell) => Value, last = (_: string): Value => "") => ({
    heading,
    rows: rows.map((label) => ({ values: [label, ...byTask(show, label), ...(showMean ? [last(label)] : [])] })),
  });
  return [
    {
      kind: "tasks",
      breaksAfter: 3,
      title: `${title}, on all tasks`,
      head: [by, ...series.map(({ task }) => oneLine(task)), ...(showMean ? ["mean"] : [])],
      groups: [
        ...EDGES.map((edge) =>
          group(
            `${edge} → answer`,
            ({ verdicts }) => `${MARKS[verdicts.strict[edge]]} / ${MARKS[verdicts.paper[edge]]}`,
          ),
        ),
        group(
          "accuracy",
          ({ accuracy }) => figure(accuracy),
          (label) => figure(mean(label)),
        ),
      ],
      caption: [
        `Each pair of marks is changed-answer test / accuracy test: ${MARKS_LEGEND}.`,
        ...(showMean ? [`The mean is over ${everywhere.map(({ task }) => task).join(", ")}.`] : []),
      ],
      caveats: [],
    },
  ];
}

const sectionOf = (table: Table): Section => ({ title: table.title, caveats: [], notes: [], tables: [table] });

export function comparisonDocument(
  comparison: Comparison,
  detail: Detail = {},
): Omit<Document, "sections"> & { sections: ComparisonSection[] } {
  const sections = comparison.tables.flatMap((table) => [
    ...table.series.map((series) => {
      const title = `${table.title}, on ${series.task}`;
      const sizes = sizesTable(title, series, table.by, comparison);
      return {
        ...(series.cells.length > 1 ? changesSection(series, table.by, comparison) : sectionOf(sizes)),
        tables: [sizes, ...testsTable(title, series, comparison, detail)],
        drawn: { lineup: series, by: table.by },
      };
    }),
    ...overviewTable(table).map(sectionOf),
  ]);
  return { title: "What does the answer depend on?", experiment: experimentOf(comparison), sections };
}
