import { type CellReport, reportCell } from "../../analysis/cell-report.js";
import { type ObservedRun, observeRun } from "../../analysis/observations.js";
import { type ReportOptions, type StrictRule, strictRule } from "../../analysis/options.js";
import { reasoningReport } from "../../analysis/reasoning-table.js";
import { readLabels } from "../../store/labels.js";
import { cellKey } from "../../store/trial.js";

/** Figures and trials from one reading of a folder, so that they agree even while a run adds to it. */
export interface AnalysedRun extends ObservedRun {
  rule: StrictRule;
  reread: boolean;
  /** One for each of `cells`. */
  reports: CellReport[];
}

export async function withAnalysedRun<T>(
  folder: string,
  options: ReportOptions,
  use: (run: AnalysedRun) => T | Promise<T>,
): Promise<T> {
  const run = observeRun(folder, options.reread);
  try {
    const rule = strictRule(options, run.manifest.spec);
    const labels = readLabels(folder);
    const reports = run.cells.map((cell) => {
      const own = labels.filter((label) => cellKey(label) === cellKey(cell.id));
      return { ...reportCell(cell, rule), reasoning: reasoningReport(cell, run.log, own) };
    });
    return await use({ ...run, rule, reread: options.reread ?? false, reports });
  } finally {
    run.log.close();
  }
}
