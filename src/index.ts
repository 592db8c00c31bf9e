import type { Report } from "./analysis/report.js";
import type { RunOptions } from "./base/events.js";
import { settleLock } from "./base/lock.js";
import { saveRunPage } from "./report/save-run-page.js";
import { runExperiment } from "./run/run.js";
import { parseSpec } from "./run/spec/spec.js";
import type { CustomSpec, Spec } from "./run/spec/spec-types.js";
import type { StepsOptions } from "./tools/deciding/choose.js";
import { type StepsReport, searchChains } from "./tools/deciding/find-steps.js";

export type { CellReport } from "./analysis/cell-report.js";
export { type CompareOptions, type Comparison, compareRuns as compare } from "./analysis/compare/compare.js";
export type { ChainSteps } from "./analysis/deciding/chain-steps.js";
export type { ReportOptions } from "./analysis/options.js";
export { type Report, readReport } from "./analysis/report.js";
export { readTrials, type Trial } from "./analysis/trials.js";
export { DocotError } from "./base/errors.js";
export type { RunEvent, RunOptions } from "./base/events.js";
export type { CustomArm } from "./design/custom-arm.js";
export type { CustomSpec, Spec } from "./run/spec/spec-types.js";
export type { CustomTask } from "./tasks/custom-task.js";
export type { Item } from "./tasks/item.js";
export type { StepsOptions, StepsReport };

/** Runs or resumes an experiment, and gives its run folder with the report on all that the folder holds. It leaves report.html there. */
export async function run(
  spec: Spec | CustomSpec,
  options: RunOptions = {},
): Promise<{ folder: string; report: Report }> {
  const full = parseSpec(spec);
  await settleLock(full.out, options);
  await runExperiment(full, options);
  const { report } = await saveRunPage(full.out, options);
  return { folder: full.out, report };
}

/** Finds the steps that decide the answer in a run folder's chains, or goes on with that. It adds them to report.html. */
export async function findSteps(
  folder: string,
  which: StepsOptions = {},
  options: RunOptions = {},
): Promise<StepsReport> {
  const report = await searchChains(folder, which, options);
  await saveRunPage(folder, options);
  return report;
}
