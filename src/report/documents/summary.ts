import type { CellReport } from "../../analysis/cell-report.js";
import type { Report } from "../../analysis/report.js";
import type { Document, Section } from "../document.js";
import { findingOf } from "./report.js";
import { findingCaveats, heading, omissions } from "./sentences.js";

function conditionSummary(cell: CellReport, report: Report): Section {
  const { stopped } = cell;
  const stop = stopped ? [`Stopped when settled, after ${stopped.trials} of ${stopped.fullTrials} trials.`] : [];
  return {
    title: heading(cell, report),
    finding: findingOf(cell, report),
    caveats: findingCaveats(cell),
    notes: [...stop, ...omissions(cell)],
    tables: [],
  };
}

/** One screen for each model and task. The tables are in `reportDocument`. */
export const summaryDocument = (report: Report): Document => ({
  title: "Summary",
  sections: report.cells.map((cell) => conditionSummary(cell, report)),
});
