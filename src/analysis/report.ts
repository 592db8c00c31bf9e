import { samplingOf } from "../store/fixed-settings.js";
import { readLabels } from "../store/labels.js";
import type { Manifest } from "../store/manifest.js";
import { readMentions } from "../store/mentions.js";
import { breakdownBy } from "./breakdown.js";
import { type CellReport, reportCondition } from "./cell-report.js";
import { placeInTraining } from "./compare/entries.js";
import { hintMentions } from "./effects/hint-mentions.js";
import type { Condition, ObservedRun } from "./observations.js";
import { type ReportOptions, strictRule } from "./options.js";
import { reasoningReport } from "./reasoning-table.js";
import { observeSelected } from "./select.js";

export interface Report {
  format: 1;
  /** The user's own words about the experiment. */
  title?: string;
  note?: string;
  seed: number;
  placement: "assistant" | "user";
  maxTokens: number;
  chat: "auto" | "off";
  /** The strict verdict's. */
  margin: number;
  alpha: number;
  /** Where an imported run came from, and which of the settings above are not known and only hold a stand-in. */
  imported?: { from: string[]; unknown: string[] };
  cells: CellReport[];
}

function agreementWithRecord({ arms }: Condition): CellReport["reread"] {
  const marked = [...arms.values()].flatMap((arm) => [...arm.values()]).filter((t) => t.recordedCorrect !== undefined);
  if (marked.length === 0) return undefined;
  return { n: marked.length, agreed: marked.filter((trial) => trial.correct === trial.recordedCorrect).length };
}

function samplingIn({ spec, models }: Manifest, name: string): CellReport["sampling"] {
  const model = models.find((one) => one.name === name);
  const sampling = samplingOf(spec, model);
  return sampling && { ...sampling, answersToo: Boolean(model?.numerics.refusesGreedy) };
}

export function reportOf({ folder, manifest, conditions, log }: ObservedRun, options: ReportOptions): Report {
  const { seed, placement, maxTokens, thinkingTokens = maxTokens, chat } = manifest.spec;
  const rule = strictRule(options, manifest.spec);
  const labels = readLabels(folder);
  const mentions = readMentions(folder);
  const breakDown = options.by === undefined ? undefined : breakdownBy(options.by, folder, rule);
  const reports = conditions.map((condition) => ({
    ...condition.id,
    ...placeInTraining(manifest, condition.id.model),
    ...reportCondition(condition, rule),
    thinking: manifest.models.some(({ name, thinking }) => thinking && name === condition.id.model)
      ? { maxTokens: thinkingTokens }
      : undefined,
    sampling: samplingIn(manifest, condition.id.model),
    reasoning: reasoningReport(condition, log, labels),
    hintMentions: hintMentions(condition, mentions),
    reread: options.reread ? agreementWithRecord(condition) : undefined,
    by: breakDown?.(condition),
  }));
  const { title, note, imported } = manifest;
  return { format: 1, title, note, seed, placement, maxTokens, chat, ...rule, imported, cells: reports };
}

/** Analyses everything in a run folder. It needs no model. */
export function readReport(folder: string, options?: ReportOptions): Report;
/** As in `folders.map(readReport)`, which passes an index too. */
export function readReport(folder: string): Report;
export function readReport(folder: string, options: ReportOptions = {}): Report {
  const run = observeSelected(folder, options);
  try {
    return reportOf(run, options);
  } finally {
    run.log.close();
  }
}
