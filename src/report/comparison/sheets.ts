// A comparison's tables and words, before any format sets them.
import type { Comparison, ComparisonTable } from "../../analysis/compare/compare.js";
import type { Difference } from "../../analysis/compare/differences.js";
import type { ComparedCell, Lineup, Series, Step } from "../../analysis/compare/series.js";
import type { Size } from "../../analysis/effects/size.js";
import { pValueBeside, rangeBeside, share } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import { sumOf } from "../../analysis/stats/clusters.js";
import type { StrictVerdict } from "../../analysis/verdicts/strict.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { inOneLines } from "../../base/terminal-safe.js";
import { NUMERALS, percent, range, signed } from "../format.js";
import { caveatsOf, sizesMeaning } from "./caveats.js";

export interface Detail {
  /** Show the `steps` in place of the `summary`. */
  pairwise?: boolean;
}

/** One table. Only its first column holds anyone's text. */
export interface Sheet {
  title: string;
  /** A heading may break at its "\n". */
  head: string[];
  groups: { heading?: string; rows: string[][] }[];
  /** How to read it. */
  legend: string[];
  caveats: string[];
  /** What its figures are drawn from. */
  drawn?: { lineup: Lineup; by: ComparisonTable["by"] };
}

const MARKS = { present: "T", absent: "F", inconclusive: "?", untested: "-" };
const MARKS_LEGEND = "T present, F absent, ? inconclusive, - not tested";

const sizeText = (size: Size | undefined, margin: number) =>
  size ? `${share(size.effect)} ${rangeBeside(size.interval, margin).replaceAll("+", "")}` : "not measured";

const verdictText = (verdict: StrictVerdict) =>
  NUMERALS[verdict.structure] ? verdict.structure : EDGES.map((edge) => MARKS[verdict[edge]]).join(" / ");

const sizeRow = ({ label, sizes, accuracy, verdicts, items }: ComparedCell, margin: number) => [
  label,
  ...EDGES.map((edge) => sizeText(sizes[edge], margin)),
  share(accuracy),
  verdictText(verdicts.strict),
  verdictText(verdicts.paper),
  String(items),
];

export function sizesSheet(title: string, lineup: Lineup, by: ComparisonTable["by"], rule: StrictRule): Sheet {
  const undecided = lineup.cells.some(({ verdicts }) => Object.values(verdicts).some((v) => !NUMERALS[v.structure]));
  return {
    title,
    head: [
      by,
      ...EDGES.map((edge) => `dependence on\nthe ${edge}`),
      "accuracy",
      "changed-answer\ntest",
      "accuracy test\n(Bao et al.)",
      "items",
    ],
    groups: [{ rows: lineup.cells.map((cell) => sizeRow(cell, rule.margin)) }],
    legend: [
      `${sizesMeaning(rule)} The changed-answer test asks whether it is over ${percent(rule.margin)}.`,
      ...(undecided
        ? [`Where a test finds no structure, its marks are for reasoning / instruction: ${MARKS_LEGEND}.`]
        : []),
    ],
    caveats: caveatsOf(lineup),
    drawn: { lineup, by },
  };
}

function differenceRow({ arm, measure, pairs, values, difference, interval, correctedP }: Difference, alpha: number) {
  return [
    { accuracy: "accuracy", ate: `effect of ${arm} on accuracy`, changed: `answers changed by ${arm}` }[measure],
    String(pairs),
    ...values.map((value) => (measure === "ate" ? signed(value) : share(value))),
    `${signed(difference)}${correctedP < alpha ? "*" : " "}`,
    range(interval),
    pValueBeside(correctedP, alpha),
  ];
}

function testsSheet(title: string, series: Series, comparison: Comparison, { pairwise }: Detail): Sheet[] {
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
      "A trend's difference is the rise from first to last along a straight line through all of them, evenly spaced; it can miss a rise that is later undone.",
    `* marks p < ${alpha} after Holm's correction over all ${pairwise ? comparison.tests : comparison.summaryTests} tests. The intervals are not corrected.`,
  ];
  const unrelated =
    !pairwise &&
    series.runs.length > 1 &&
    `These models are not known to be steps of one training run, so ${series.runs[0]?.at(-1)} is the reference. If they are, give --one-run.`;
  const unpaired = shown.map(
    (test) =>
      !tested.includes(test) &&
      `${headingOf(test)}: nothing can be paired. That needs the same items, with the same answers, and an arm in common.`,
  );
  return [
    {
      title: `Differences between ${title.charAt(0).toLowerCase()}${title.slice(1)}`,
      head: ["", "items", "from", "to", "difference", `${percent(1 - alpha)} interval`, "corrected p"],
      groups: tested.map((test) => ({
        heading: headingOf(test),
        rows: test.differences.map((difference) => differenceRow(difference, alpha)),
      })),
      legend: legend.filter((line) => line !== false),
      caveats: [unrelated, ...unpaired].filter((line) => line !== false),
    },
  ];
}

/** The paper's Table 5 or Table 4. */
function overviewSheet({ title, by, rows, series }: ComparisonTable): Sheet[] {
  if (series.length < 2) return [];
  const cellOf = ({ cells }: Series, label: string) => cells.find((cell) => cell.label === label);
  // A mean over other tasks in each row would compare the tasks.
  const everywhere = series.filter((one) => rows.every((label) => typeof cellOf(one, label)?.accuracy === "number"));
  const showMean = everywhere.length > 1;
  const mean = (label: string) => sumOf(everywhere, (one) => cellOf(one, label)?.accuracy ?? 0) / everywhere.length;
  const byTask = (show: (cell: ComparedCell) => string, label: string) =>
    series.map((one) =>
      one.cells
        .filter((cell) => cell.label === label)
        .map(show)
        .join(""),
    );
  const group = (heading: string, show: (cell: ComparedCell) => string, last = (_: string) => "") => ({
    heading,
    rows: rows.map((label) => [label, ...byTask(show, label), ...(showMean ? [last(label)] : [])]),
  });
  return [
    {
      title: `${title}, on all tasks`,
      head: [by, ...series.map(({ task }) => task), ...(showMean ? ["mean"] : [])],
      groups: [
        ...EDGES.map((edge) =>
          group(
            `${edge} → answer`,
            ({ verdicts }) => `${MARKS[verdicts.strict[edge]]} / ${MARKS[verdicts.paper[edge]]}`,
          ),
        ),
        group(
          "accuracy",
          ({ accuracy }) => share(accuracy),
          (label) => share(mean(label)),
        ),
      ],
      legend: [
        `Each pair of marks is changed-answer test / accuracy test: ${MARKS_LEGEND}.`,
        ...(showMean ? [`The mean is over ${everywhere.map(({ task }) => task).join(", ")}.`] : []),
      ],
      caveats: [],
    },
  ];
}

/** In the order to show them. No name in them holds a line break or anything that a terminal obeys. */
export const sheetsOf = (comparison: Comparison, detail: Detail = {}): Sheet[] =>
  inOneLines(comparison.tables).flatMap((table) => [
    ...table.series.flatMap((series) => {
      const title = `${table.title}, on ${series.task}`;
      return [sizesSheet(title, series, table.by, comparison), ...testsSheet(title, series, comparison, detail)];
    }),
    ...overviewSheet(table),
  ]);
