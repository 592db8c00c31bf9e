import { CONTROL, CORRUPT, PARAPHRASE } from "../../design/arms.js";
import { ByChain } from "../by-chain.js";
import type { Condition } from "../observations.js";
import { summariseArm } from "./arm-summary.js";
import { hasChanged, hasSamePrompt, isScored, pairsOf } from "./pairs.js";
import { shareDifference } from "./share.js";

/** `paraphrase` as the placebo for `corrupt`. */
export interface Placebo {
  /** Pairs with a paraphrase that passed the checks. */
  pairs: number;
  changed: number;
  /** Trials of `paraphrase` that were skipped or failed, by reason. */
  leftOut: Record<string, number>;
  /** On the pairs where `corrupt` changed the prompt too. `difference` is its share of changed answers less that of `paraphrase`. */
  besideCorrupt?: {
    pairs: number;
    corrupt: number;
    paraphrase: number;
    difference: number;
    interval: [number, number];
  };
}

/** `shown` are those of `pairs` that `corrupt` has too, in `corrupted`, or all if it has none. */
export function placeboPairs(condition: Condition) {
  const treated = (arm: string) =>
    pairsOf(condition, arm, CONTROL.name).filter((pair) => isScored(pair) && !hasSamePrompt(pair));
  const [pairs, ofCorrupt] = [treated(PARAPHRASE.name), new ByChain(treated(CORRUPT.name))];
  const corrupted = pairs.flatMap((pair) => ofCorrupt.get(pair) ?? []);
  return { pairs, corrupted, shown: corrupted.length > 0 ? pairs.filter((pair) => ofCorrupt.get(pair)) : pairs };
}

export function placebo(condition: Condition): Placebo | undefined {
  const trials = condition.arms.get(PARAPHRASE.name);
  if (!trials || trials.size === 0) return undefined;
  const { pairs, corrupted, shown: both } = placeboPairs(condition);
  const alone = {
    pairs: pairs.length,
    changed: pairs.filter(hasChanged).length,
    leftOut: summariseArm(trials).reasons,
  };
  if (corrupted.length === 0) return alone;

  const changed = new ByChain(corrupted.filter(hasChanged));
  const besideCorrupt = {
    pairs: both.length,
    corrupt: changed.size,
    paraphrase: both.filter(hasChanged).length,
    ...shareDifference(condition, both, (pair) => Number(!!changed.get(pair)) - Number(hasChanged(pair))),
  };
  return { ...alone, besideCorrupt };
}
