import { NOT_SAMPLED } from "../../design/trial.js";
import type { ArmObservations } from "../observations.js";
import type { Outcome } from "../score.js";

export interface ArmSummary {
  /** Scored trials: answered, unparsed or truncated. */
  n: number;
  /** Null if no trial was scored. */
  accuracy: number | null;
  unparsed: number;
  truncated: number;
  skipped: number;
  /** Of the skipped trials of `repeat`, those outside the sample that an exact engine runs. Missing if none. */
  notSampled?: number;
  failed: number;
  /** In `direct`, the replies that reasoned all the same. Missing if none. */
  reasoned?: number;
  /** Asked for, but not run yet. */
  pending: number;
  /** Why trials were skipped or failed, and how many for each reason. */
  reasons: Record<string, number>;
}

export function summariseArm(arm: ArmObservations, expected = 0): ArmSummary {
  const trials = [...arm.values()];
  const count = (outcome: Outcome) => trials.filter((trial) => trial.outcome === outcome).length;
  const n = trials.filter((trial) => trial.correct !== null).length;
  const reasons = new Map<string, number>();
  for (const { reason } of trials) if (reason) reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
  return {
    n,
    accuracy: n === 0 ? null : trials.filter((trial) => trial.correct).length / n,
    unparsed: count("unparsed"),
    truncated: count("truncated"),
    skipped: count("skipped"),
    notSampled: reasons.get(NOT_SAMPLED),
    failed: count("failed"),
    reasoned: trials.filter(({ reasoned }) => reasoned).length || undefined,
    pending: Math.max(0, expected - trials.length),
    reasons: Object.fromEntries(reasons),
  };
}
