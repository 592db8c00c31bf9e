import type { CellReport } from "../../analysis/cell-report.js";
import type { Report } from "../../analysis/report.js";
import { inOneLines } from "../../base/terminal-safe.js";
import { mentionsMeasure } from "../control-measures.js";
import { paragraphs, sections, tableLines, wrap } from "../format.js";
import { type Measure, measuresOf } from "../measures.js";
import { heading, notes, warningLines } from "../sentences.js";
import { breakdownTable } from "./breakdown-table.js";
import { changesTable } from "./changes-table.js";
import { earlyCurve } from "./early-curve.js";
import { effectsTable, LEGEND } from "./effects-table.js";
import { reasoningTable } from "./reasoning-table.js";
import { findingLines } from "./summary-text.js";

export const measureLines = ({ title, rows, textColumns, sentences }: Measure) => [
  title,
  ...tableLines(rows, textColumns),
  ...sentences.map(wrap),
];

function cellText(cell: CellReport, report: Report): string {
  return paragraphs(
    ...findingLines(cell, report),
    warningLines(cell).map(wrap),
    effectsTable(cell),
    [LEGEND, ...notes(cell)].map(wrap),
    changesTable(cell, report),
    cell.earlyAnswering ? earlyCurve(cell.earlyAnswering) : [],
    ...measuresOf(cell).map(measureLines),
    cell.reasoning ? reasoningTable(cell.reasoning) : [],
    cell.by ? breakdownTable(cell.by, report) : [],
  );
}

export const mentionTables = (report: Report) =>
  sections(
    inOneLines(report.cells).flatMap((cell) =>
      cell.hintMentions ? paragraphs([heading(cell, report)], measureLines(mentionsMeasure(cell.hintMentions))) : [],
    ),
  );

export const reportText = (report: Report) => sections(inOneLines(report.cells).map((cell) => cellText(cell, report)));
