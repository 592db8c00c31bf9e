import { type Report, readReport } from "./analysis/report.js";
import type { RunOptions } from "./events.js";
import { runExperiment } from "./experiment/run.js";
import { parseSpec, type Spec } from "./experiment/spec.js";

export type { CellReport } from "./analysis/cell-report.js";
export type { ReportOptions } from "./analysis/options.js";
export { type Report, readReport } from "./analysis/report.js";
export { readTrials, type Trial } from "./analysis/trials.js";
export { DocotError } from "./errors.js";
export type { RunEvent, RunOptions } from "./events.js";
export type { Spec } from "./experiment/spec.js";

/** Runs or resumes an experiment, and gives its run folder with the report on all that the folder holds. */
export async function run(spec: Spec, options: RunOptions = {}): Promise<{ folder: string; report: Report }> {
  const full = parseSpec(spec);
  await runExperiment(full, options);
  return { folder: full.out, report: readReport(full.out) };
}
