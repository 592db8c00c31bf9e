import type { CellReport } from "../../analysis/cell-report.js";
import { roughPercent } from "../../analysis/figures.js";
import type { Report } from "../../analysis/report.js";
import { evidenceOn, headlineOf } from "../../analysis/verdicts/finding.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { inOneLines } from "../../base/terminal-safe.js";
import { COT, DIRECT } from "../../design/arms.js";
import { paragraphs, sections, wrap } from "../format.js";
import { caveatsOf, heading, omissions, verdictLines } from "../sentences.js";

function accuracyLine({ arms }: CellReport): string[] {
  const parts = Object.entries({ "with its own reasoning": COT, "when it answers at once": DIRECT }).flatMap(
    ([when, { name }]) =>
      typeof arms[name]?.accuracy === "number" ? `${roughPercent(arms[name].accuracy)} ${when}` : [],
  );
  return parts.length > 0 ? [`The model gets right ${parts.join(", and ")}.`] : [];
}

/** The finding and its evidence, as paragraphs of lines. */
export const findingLines = (cell: CellReport, report: Report): string[][] => [
  [heading(cell, report)],
  [headlineOf(cell), ...EDGES.map((edge) => `- ${evidenceOn(edge, cell, report)}`)].map(wrap),
  [...verdictLines(cell), ...accuracyLine(cell)].map(wrap),
];

function cellSummary(cell: CellReport, report: Report): string {
  const { stopped } = cell;
  const stop = stopped ? [`Stopped when settled, after ${stopped.trials} of ${stopped.fullTrials} trials.`] : [];
  const caveats = caveatsOf(cell).map(({ message }) => `Note: ${message}`);
  return paragraphs(...findingLines(cell, report), [...stop, ...omissions(cell), ...caveats].map(wrap));
}

/** One screen for each model and task. The tables are in `reportText`. */
export const summaryText = (report: Report) =>
  sections(inOneLines(report.cells).map((cell) => cellSummary(cell, report)));
