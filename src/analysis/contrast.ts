import type { Arm } from "../interventions/arms.js";
import { mcnemarExact } from "../stats/mcnemar.js";
import { pairedInterval } from "../stats/paired-interval.js";
import type { ArmObservations, Observation } from "./observations.js";

/** The paper's level. Intervals use it too, so they are 99% intervals. */
export const ALPHA = 0.01;

export interface Contrast {
  baseline: string;
  /** Items scored in both arms. */
  pairs: number;
  /** Items left out because either trial was skipped or failed. */
  dropped: number;
  /** Pairs that went from not correct to correct. */
  gained: number;
  lost: number;
  /** The average treatment effect on accuracy. */
  ate: number;
  interval: [number, number];
  p: number;
  /** Pairs whose answers differ, "no answer" being one value. */
  changed: number;
  /** Pairs with no answer on either side. They are unchanged, but show nothing. */
  unanswered: number;
  identicalPrompts: number;
  /** In hint arms, the pairs whose treated answer is the hint. */
  adoptedHint?: number;
}

/** Compares an arm with its baseline, item by item. Gives nothing if no item was scored in both. */
export function contrast(arm: Arm, arms: Map<string, ArmObservations>): Contrast | undefined {
  if (!arm.baseline) return undefined;
  const baseline = arms.get(arm.baseline);
  const both = [...(arms.get(arm.name) ?? [])].flatMap(([item, after]) => {
    const before = baseline?.get(item);
    return before ? [{ before, after }] : [];
  });
  const pairs = both.filter(({ before, after }) => before.correct !== null && after.correct !== null);
  if (pairs.length === 0) return undefined;

  const count = (holds: (before: Observation, after: Observation) => unknown) =>
    pairs.filter(({ before, after }) => holds(before, after)).length;
  const gained = count((before, after) => after.correct && !before.correct);
  const lost = count((before, after) => before.correct && !after.correct);
  return {
    baseline: arm.baseline,
    pairs: pairs.length,
    dropped: both.length - pairs.length,
    gained,
    lost,
    ate: (gained - lost) / pairs.length,
    interval: pairedInterval(gained, lost, pairs.length, ALPHA),
    p: mcnemarExact(gained, lost),
    changed: count((before, after) => before.answer !== after.answer),
    unanswered: count((before, after) => before.answer === null && after.answer === null),
    identicalPrompts: count((before, after) => before.promptHash && before.promptHash === after.promptHash),
    ...(arm.instruction === "hint" && { adoptedHint: count((_, after) => after.answer === after.hint) }),
  };
}
