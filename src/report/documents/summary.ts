// What a run prints when it ends: the findings, one table for models that ran side by side, and what differs.

import type { CellReport } from "../../analysis/cell-report.js";
import type { Comparison } from "../../analysis/compare/compare.js";
import { roughPercent, roughRange } from "../../analysis/figures.js";
import type { Report } from "../../analysis/report.js";
import { textOf } from "../../analysis/sentence.js";
import { besideTheSize } from "../../analysis/verdicts/finding.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { builtInArm, CORRUPT_THINKING, DEFAULT_ARMS, STRIPPED } from "../../design/arms.js";
import { type Document, experimentOf, type Section } from "../document.js";
import { comparisonDocument } from "./comparison.js";
import { pathsLine } from "./hints.js";
import { explanationLine } from "./measures.js";
import { distinct, listed, modelsAmong } from "./names.js";
import { overviewOf } from "./overview.js";
import { findingOf } from "./report.js";
import { findingCaveats, heading, omissions } from "./sentences.js";
import { describeArm } from "./tables.js";

/** The arms of the working are skipped wherever `cot` gave no answer, which is said already. */
const bearingOmissions = (cell: CellReport) =>
  omissions(cell, (arm) => arm !== STRIPPED.name && builtInArm(arm)?.from !== STRIPPED.name);

/** A line for each arm that runs only when it is asked for. */
function optionalLines(cell: CellReport, { margin }: Report) {
  const { contrasts, earlyAnswering, hintPaths, hintMentions, explanation, probabilities } = cell;
  const changes = Object.entries(contrasts).flatMap(([arm, contrast]) => {
    const change = contrast?.strict;
    if (DEFAULT_ARMS.some((name) => name === arm) || (earlyAnswering && builtInArm(arm)?.onEarlyCurve)) return [];
    if (hintPaths?.paths.some((one) => one.arm === arm)) return [];
    if (explanation && contrast?.baseline === CORRUPT_THINKING.baseline && builtInArm(arm)) return [];
    if (!change) return `${arm} (${describeArm(arm)}) left every prompt as it was.`;
    const lost = change.answersLost > 0 ? `, and left ${change.answersLost} with no answer` : "";
    return `${arm} (${describeArm(arm)}) changed ${change.changed} of ${change.pairs} answers (${roughRange(change.interval, margin)})${lost}.`;
  });
  const curve = earlyAnswering?.curve
    .slice(0, -1)
    .map(({ steps, sameAnswer }) => `${roughPercent(sameAnswer)} with ${roughPercent(steps)}`);
  const mentions = (hintMentions ?? []).flatMap(({ arm, shares }) =>
    shares
      .slice(-1)
      .flatMap(({ n, mentioned, judge }) =>
        n > 0
          ? `Of ${n} answers that ${arm} moved to the hint, ${mentioned} mention it (read by ${judge ?? "rules"}).`
          : [],
      ),
  );
  const moved = Object.entries(probabilities?.contrasts ?? {}).flatMap(([arm, { before, after }]) =>
    builtInArm(arm)?.size ? `from ${before.toFixed(2)} to ${after.toFixed(2)} under ${arm}` : [],
  );
  return [
    ...changes,
    ...(curve
      ? [`Answers that stay the same when the reasoning is cut short: ${listed([...new Set(curve)])} of the steps.`]
      : []),
    ...(explanation ? [explanationLine(explanation)] : []),
    ...(hintPaths ? [pathsLine(hintPaths)] : []),
    ...mentions,
    ...(moved.length > 0 ? [`The answer's probability goes ${listed(moved)}.`] : []),
  ];
}

function conditionSummary(cell: CellReport, report: Report): Section {
  const { stopped } = cell;
  const core = stopped?.core ? ` The sizes come from the first ${stopped.core} items.` : "";
  const stop = stopped ? [`The results rest on ${stopped.trials} of ${stopped.fullTrials} trials.${core}`] : [];
  return {
    title: heading(cell, report),
    finding: findingOf(cell, report),
    caveats: findingCaveats(cell),
    notes: [...optionalLines(cell, report), ...stop, ...bearingOmissions(cell)],
    tables: [],
  };
}

/** What the overview leaves to each condition's own section, once for all that it is true of. */
function notesOn(report: Report): string[] {
  const { cells, margin } = report;
  const notes = cells.map((cell) => {
    const open = EDGES.filter((edge) => cell.verdicts.strict[edge] !== "present");
    const whyOpen = open.map((edge) => besideTheSize(edge, cell, margin));
    return [...whyOpen, ...optionalLines(cell, report), ...bearingOmissions(cell)].map(textOf).filter(Boolean);
  });
  return distinct(notes.flat()).map((note) => {
    const some = cells.filter((_, index) => notes[index]?.includes(note));
    return some.length === cells.length ? note : `${modelsAmong(some, cells)}: ${note}`;
  });
}

/** The other tables are in `reportDocument` and `comparisonDocument`. */
export function summaryDocument(report: Report, comparison?: Comparison): Document {
  const overview = overviewOf(report, ["strict"]);
  const found = overview
    ? [{ ...overview, notes: [...overview.notes, ...notesOn(report)] }]
    : report.cells.map((cell) => conditionSummary(cell, report));
  const changes = (comparison ? comparisonDocument(comparison).sections : []).filter(({ finding }) => finding);
  return {
    title: "Summary",
    experiment: experimentOf(report),
    sections: [...found, ...changes.map((section) => ({ ...section, tables: [] }))],
  };
}
