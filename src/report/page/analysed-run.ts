import { type Comparison, type ComparisonTable, comparisonWithin } from "../../analysis/compare/compare.js";
import type { Lineup } from "../../analysis/compare/series.js";
import type { ObservedRun } from "../../analysis/observations.js";
import type { ReportOptions, StrictRule } from "../../analysis/options.js";
import { type Report, reportOf } from "../../analysis/report.js";
import { observeSelected } from "../../analysis/select.js";

/** Figures and trials from one reading of a folder, so that they agree even while a run adds to it. */
export interface AnalysedRun extends ObservedRun {
  report: Report;
  /** Missing while a training is watched, though there may be `lineups`. */
  comparison?: Comparison;
  /** What the figures set side by side. */
  lineups: ComparisonTable<Lineup>[];
  rule: StrictRule;
  /** One for each of `cells`. */
  reports: Report["cells"];
  reread: boolean;
}

/** What is left of it once the folder is closed. */
export type Results = Pick<AnalysedRun, "report" | "comparison">;
export const resultsOf = ({ report, comparison }: AnalysedRun): Results => ({ report, comparison });

export async function withAnalysedRun<T>(
  folder: string,
  options: ReportOptions,
  use: (run: AnalysedRun) => T | Promise<T>,
): Promise<T> {
  const run = observeSelected(folder, options);
  try {
    const report = reportOf(run, options);
    const comparison = comparisonWithin(run, report);
    return await use({
      ...run,
      report,
      comparison,
      lineups: comparison?.tables ?? [],
      rule: report,
      reports: report.cells,
      reread: options.reread ?? false,
    });
  } finally {
    run.log.close();
  }
}
