import type { Report } from "./analysis/report.js";
import type { RunOptions } from "./events.js";
import { leavePage } from "./experiment/leave-page.js";
import { runExperiment } from "./experiment/run.js";
import { parseSpec } from "./experiment/spec.js";
import type { CustomSpec, Spec } from "./experiment/spec-types.js";
import { settleLock } from "./lock.js";

export type { CellReport } from "./analysis/cell-report.js";
export type { ReportOptions } from "./analysis/options.js";
export { type Report, readReport } from "./analysis/report.js";
export { readTrials, type Trial } from "./analysis/trials.js";
export { DocotError } from "./errors.js";
export type { RunEvent, RunOptions } from "./events.js";
export type { CustomSpec, Spec } from "./experiment/spec-types.js";
export type { CustomArm } from "./interventions/custom-arm.js";
export type { CustomTask } from "./tasks/entries.js";
export type { Item } from "./tasks/item.js";

/** Runs or resumes an experiment, and gives its run folder with the report on all that the folder holds. It leaves report.html there. */
export async function run(
  spec: Spec | CustomSpec,
  options: RunOptions = {},
): Promise<{ folder: string; report: Report }> {
  const full = parseSpec(spec);
  await settleLock(full.out, options);
  await runExperiment(full, options);
  const { report } = await leavePage(full.out, options);
  return { folder: full.out, report };
}
