import { type Comparison, comparisonWithin } from "../../analysis/compare/compare.js";
import type { ObservedRun } from "../../analysis/observations.js";
import type { ReportOptions, StrictRule } from "../../analysis/options.js";
import { type Report, reportOf } from "../../analysis/report.js";
import { observeSelected } from "../../analysis/select.js";

/** Figures and trials from one reading of a folder, so that they agree even while a run adds to it. */
export interface AnalysedRun extends ObservedRun {
  report: Report;
  comparison?: Comparison;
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
      rule: report,
      reports: report.cells,
      reread: options.reread ?? false,
    });
  } finally {
    run.log.close();
  }
}
