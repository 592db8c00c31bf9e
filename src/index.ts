import { compareRuns } from "./analysis/compare/compare.js";
import { type Report, readReport as reportOn } from "./analysis/report.js";
import type { RunOptions } from "./base/events.js";
import { settleLock } from "./base/lock.js";
import { saveRunPage } from "./report/save-run-page.js";
import { runExperiment } from "./run/run.js";
import { rethrowInLibraryWords, withLibraryErrors, withLibraryNotices } from "./run/spec/library-words.js";
import { parseSpec } from "./run/spec/spec.js";
import type { CustomSpec, Spec } from "./run/spec/spec-types.js";
import type { StepsOptions } from "./tools/deciding/choose.js";
import { type StepsReport, searchChains } from "./tools/deciding/find-steps.js";

export type { CellReport } from "./analysis/cell-report.js";
export type { CompareOptions, Comparison } from "./analysis/compare/compare.js";
export type { ChainSteps } from "./analysis/deciding/chain-steps.js";
export type { ReportOptions } from "./analysis/options.js";
export { readTrials, type Trial } from "./analysis/trials.js";
export { DocotError } from "./base/errors.js";
export type { RunEvent, RunOptions } from "./base/events.js";
export type { CustomArm } from "./design/custom-arm.js";
export type { CustomSpec, Spec } from "./run/spec/spec-types.js";
export type { CustomTask } from "./tasks/custom-task.js";
export type { Item } from "./tasks/item.js";
export type { Report, StepsOptions, StepsReport };

/** The report on a run folder. It needs no model. */
export const readReport = withLibraryErrors(reportOn);
/** Compares the models, and the numbers of shots, that these run folders hold. */
export const compare = withLibraryErrors(compareRuns);

/** Runs or resumes an experiment, and gives its run folder with the report on all that the folder holds. It leaves report.html there. */
export async function run(
  spec: Spec | CustomSpec,
  options: RunOptions = {},
): Promise<{ folder: string; report: Report }> {
  const own = withLibraryNotices(options);
  try {
    const full = parseSpec(spec);
    await settleLock(full.out, own);
    await runExperiment(full, own);
    const { report } = await saveRunPage(full.out, own);
    return { folder: full.out, report };
  } catch (error) {
    rethrowInLibraryWords(error);
  }
}

/** Finds the steps that decide the answer in a run folder's chains, or goes on with that. It adds them to report.html. */
export async function findSteps(
  folder: string,
  which: StepsOptions = {},
  options: RunOptions = {},
): Promise<StepsReport> {
  const own = withLibraryNotices(options);
  const report = await searchChains(folder, which, own).catch(rethrowInLibraryWords);
  await saveRunPage(folder, own).catch(rethrowInLibraryWords);
  return report;
}
