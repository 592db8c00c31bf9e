import { createHash } from "node:crypto";
import { ARM_NAMES } from "../interventions/arms.js";
import { type Manifest, readManifest } from "../store/manifest.js";
import { type CellId, cellKey, type StoredTrial } from "../store/trial.js";
import { TrialLog } from "../store/trial-log.js";
import { type Score, score } from "./score.js";

/** What the analysis needs of a trial, without its long texts. */
export interface Observation extends Score {
  promptHash: string | undefined;
  hint: string | undefined;
  reason: string | undefined;
  ownReasoning: { whole: boolean; containsAnswer: boolean } | undefined;
}

/** By item. */
export type ArmObservations = Map<string, Observation>;

export interface CellObservations {
  id: CellId;
  /** How many items each arm was asked for. */
  expected: Record<string, number>;
  arms: Map<string, ArmObservations>;
}

function observe(trial: StoredTrial): Observation {
  return {
    ...score(trial),
    promptHash: trial.prompt === null ? undefined : createHash("sha256").update(trial.prompt).digest("base64"),
    hint: trial.hint,
    reason: "reason" in trial ? trial.reason : undefined,
    ownReasoning: "reply" in trial ? trial.ownReasoning : undefined,
  };
}

const emptyCell = ({ model, task, shots }: CellId, expected: Record<string, number>): CellObservations => ({
  id: { model, task, shots },
  expected,
  arms: new Map(ARM_NAMES.filter((arm) => arm in expected).map((arm) => [arm, new Map()])),
});

/** Reads a run folder once, with cells in the order they were asked for. The caller closes the log. */
export function observeRun(folder: string): { manifest: Manifest; cells: CellObservations[]; log: TrialLog } {
  const manifest = readManifest(folder);
  const cells = new Map(manifest.cells.map((cell) => [cellKey(cell), emptyCell(cell, cell.arms)]));
  const log = new TrialLog(folder, "read", (trial) => {
    const cell = cells.get(cellKey(trial)) ?? emptyCell(trial, {});
    cells.set(cellKey(trial), cell);
    cell.arms.set(trial.arm, (cell.arms.get(trial.arm) ?? new Map()).set(trial.item, observe(trial)));
  });
  return { manifest, cells: [...cells.values()], log };
}

export const itemsOf = (cell: CellObservations) => new Set([...cell.arms.values()].flatMap((arm) => [...arm.keys()]));
