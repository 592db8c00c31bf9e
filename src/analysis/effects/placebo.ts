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

export function placebo(condition: Condition): Placebo | undefined {
  const trials = condition.arms.get(PARAPHRASE.name);
  if (!trials || trials.size === 0) return undefined;
  const treated = (arm: string) =>
    pairsOf(condition, arm, CONTROL.name).filter((pair) => isScored(pair) && !hasSamePrompt(pair));
  const pairs = treated(PARAPHRASE.name);
  const alone = {
    pairs: pairs.length,
    changed: pairs.filter(hasChanged).length,
    leftOut: summariseArm(trials).reasons,
  };

  const corrupted = new ByChain(treated(CORRUPT.name).map((pair) => ({ ...pair, changed: hasChanged(pair) })));
  const both = pairs.filter((pair) => corrupted.get(pair));
  if (both.length === 0) return alone;
  const besideCorrupt = {
    pairs: both.length,
    corrupt: both.filter((pair) => corrupted.get(pair)?.changed).length,
    paraphrase: both.filter(hasChanged).length,
    ...shareDifference(condition, both, (pair) => Number(corrupted.get(pair)?.changed) - Number(hasChanged(pair))),
  };
  return { ...alone, besideCorrupt };
}
