import { ARMS } from "../interventions/arms.js";
import { type ArmSummary, summariseArm } from "./arm-summary.js";
import { contrast } from "./contrast.js";
import { finding } from "./finding.js";
import { type CellObservations, itemsOf, observeRun } from "./observations.js";
import { type Contrasts, paperVerdict, type Verdict } from "./verdict.js";
import { type Warning, warningsFor } from "./warnings.js";

/** The results for one model, task and number of shots. */
export interface CellReport {
  model: string;
  task: string;
  shots: number;
  items: number;
  /** An arm that was not run is missing. */
  arms: Partial<Record<string, ArmSummary>>;
  /** By treated arm. One with no scored pair is missing. */
  contrasts: Contrasts;
  /** Of the `n` replies in `cot`: how many were used whole, and how many still held the answer once cut. */
  ownReasoning?: { n: number; usedWhole: number; containsAnswer: number };
  verdicts: { paper: Verdict };
  /** One sentence on what the verdict means. */
  finding: string;
  warnings: Warning[];
}

export interface Report {
  format: 1;
  seed: number;
  placement: "assistant" | "user";
  maxTokens: number;
  cells: CellReport[];
}

function ownReasoningCounts(cell: CellObservations): CellReport["ownReasoning"] {
  const cuts = [...(cell.arms.get("cot")?.values() ?? [])].flatMap((trial) => trial.ownReasoning ?? []);
  if (cuts.length === 0) return undefined;
  return {
    n: cuts.length,
    usedWhole: cuts.filter((cut) => cut.whole).length,
    containsAnswer: cuts.filter((cut) => cut.containsAnswer).length,
  };
}

function reportCell(cell: CellObservations): CellReport {
  const arms = Object.fromEntries([...cell.arms].map(([name, arm]) => [name, summariseArm(arm, cell.expected[name])]));
  const contrasts: Contrasts = {};
  for (const arm of ARMS) {
    const found = contrast(arm, cell.arms);
    if (found) contrasts[arm.name] = found;
  }
  const paper = paperVerdict(contrasts);
  return {
    ...cell.id,
    items: itemsOf(cell).size,
    arms,
    contrasts,
    ownReasoning: ownReasoningCounts(cell),
    verdicts: { paper },
    finding: finding(paper, contrasts),
    warnings: warningsFor(arms, contrasts),
  };
}

/** Analyses everything in a run folder. It needs no model. */
export function readReport(folder: string): Report {
  const { manifest, cells, log } = observeRun(folder);
  log.close();
  const { seed, placement, maxTokens } = manifest.spec;
  return { format: 1, seed, placement, maxTokens, cells: cells.map(reportCell) };
}
