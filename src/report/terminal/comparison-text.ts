import type { ComparedCell, Comparison, ComparisonTable, Series } from "../../analysis/compare/compare.js";
import type { Difference } from "../../analysis/compare/differences.js";
import { pValueBeside, share } from "../../analysis/figures.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { inOneLines } from "../../base/terminal-safe.js";
import { paragraphs, percent, range, sections, signed, tableLines, wrap } from "../format.js";

const MARKS = { present: "T", absent: "F", inconclusive: "?", untested: "-" };
const MEASURES = { accuracy: "accuracy", ate: "effect on accuracy", changed: "changed answers" };

function grid({ title, rows, series }: ComparisonTable): string[] {
  const cellsOf = (label: string) => series.map(({ cells }) => cells.find((cell) => cell.label === label));
  // A mean over other tasks in each row would compare the tasks.
  const everywhere = series.filter(
    ({ cells }) => cells.filter(({ accuracy }) => accuracy !== null).length === rows.length,
  );
  const showMean = everywhere.length > 1;
  const mean = (label: string) =>
    everywhere.reduce((sum, { cells }) => sum + (cells.find((cell) => cell.label === label)?.accuracy ?? 0), 0) /
    everywhere.length;

  const block = (heading: string, show: (cell: ComparedCell) => string, last = (_: string) => "") => [
    [heading, ...series.map(() => ""), ""],
    ...rows.map((label) => [`  ${label}`, ...cellsOf(label).map((cell) => (cell ? show(cell) : "")), last(label)]),
  ];
  const edges = EDGES.flatMap((edge) =>
    block(`${edge} → answer`, ({ verdicts }) => `${MARKS[verdicts.paper[edge]]} / ${MARKS[verdicts.strict[edge]]}`),
  );
  const accuracy = block(
    "accuracy in cot",
    (cell) => share(cell.accuracy),
    (label) => (showMean ? share(mean(label)) : ""),
  );
  const head = [title, ...series.map(({ task }) => task), showMean ? `mean of ${everywhere.length}` : ""];
  return tableLines([head, ...edges, ...accuracy]);
}

const unfinishedLines = ({ series }: ComparisonTable) =>
  series.flatMap(({ task, cells }) =>
    cells.flatMap(({ label, unfinished }) =>
      unfinished > 0 ? wrap(`Unfinished: ${unfinished} trials of ${label} on ${task} have failed or not run.`) : [],
    ),
  );

function differenceRow({ arm, measure, pairs, values, difference, interval, correctedP }: Difference, alpha: number) {
  const shown = values.map((value) => (measure === "accuracy" ? share(value) : signed(value)));
  const starred = `${signed(difference)}${correctedP < alpha ? "*" : " "}`;
  return [
    `  ${arm}: ${MEASURES[measure]}`,
    String(pairs),
    ...shown,
    starred,
    range(interval),
    pValueBeside(correctedP, alpha),
  ];
}

function seriesText({ task, cells, sharedItems, confounds, steps }: Series, alpha: number): string[][] {
  if (steps.length === 0) return [];
  const verdicts = cells.map(({ label, items, verdicts: { paper, strict }, warnings }) => [
    `  ${label}`,
    paper.structure,
    strict.structure,
    warnings.flatMap(({ code }) => (code === "verdicts-disagree" ? [] : [code])).join(", "),
    String(items),
  ]);
  const stopped = cells.some((cell) => cell.stopped)
    ? [
        "A run that stopped early (--until-settled) has few items, so its differences get wide intervals, which allow for the stop. For narrower ones, run with --precision, or without --until-settled.",
      ]
    : [];
  const head = ["", "pairs", "from", "to", "difference", `${percent(1 - alpha)} interval`, "corrected p"];
  return [
    [
      `${task}: the runs share ${sharedItems} items`,
      ...tableLines([["", "paper", "strict", "warnings", "items"], ...verdicts], 4),
      ...stopped.map(wrap),
      ...confounds.map(({ code, message }) =>
        wrap(code === "not-recorded" ? message : `Confound (${code}): ${message}`),
      ),
    ],
    ...steps.map(({ from, to, sharedItems, differences }) => [
      `From ${from} to ${to}, on ${sharedItems} shared items`,
      ...(differences.length > 0
        ? tableLines([head, ...differences.map((difference) => differenceRow(difference, alpha))])
        : ["  Nothing can be paired. The two need the same items, with the same answers, and an arm in common."]),
    ]),
  ];
}

export function comparisonText({ tables, tests, margin, alpha }: Comparison): string {
  const legend = [
    wrap(
      `Each pair of marks is paper / strict (margin ${margin}, alpha ${alpha}). T: present. F: absent. ?: inconclusive. -: untested. Models are ordered by the catalogue or by their names; --model sets another order.`,
    ),
    wrap(
      `Verdicts that differ are not themselves a difference: read the paired differences. * Corrected p < ${alpha}, by Holm's method over all ${tests} differences shown. The intervals are not corrected, and are more cautious than the test where few items differ.`,
    ),
  ];
  return sections(
    inOneLines(tables).map((table) =>
      paragraphs(grid(table), unfinishedLines(table), legend, ...table.series.flatMap((one) => seriesText(one, alpha))),
    ),
  );
}
