import { CONTROL, REPEAT } from "../../design/arms.js";
import { isNotSampled } from "../../design/trial.js";
import { ByChain } from "../by-chain.js";
import type { Condition } from "../observations.js";
import { sumOf } from "../stats/clusters.js";
import { type NetRate, netRate, netRateInterval } from "../stats/intervals.js";
import { bothAnswered, hasChanged, hasSamePrompt, isScored, losesAnswer, type Pair, pairsOf } from "./pairs.js";

/** How often a treatment changes the answer, beyond how often asking again does. */
export interface Change {
  /** Pairs with two different prompts and two answers. */
  pairs: number;
  /** Scored pairs that are left out, by reason. */
  leftOut: { identicalPrompts: number; noAnswer: number };
  /** Of the pairs without two answers, those where the treatment took the baseline's away. */
  answersLost: number;
  /** Independent groups of items among the pairs. */
  clusters: number;
  changed: number;
  /** The share of these items that `repeat` changes. 0 if it was not run. */
  noise: number;
  /** `changed / pairs - noise`. Null if there are no pairs. */
  effect: number | null;
  interval: [number, number];
  /** The interval's confidence level: 1 less this contrast's share of alpha. */
  level: number;
}

export interface MeasuredChange extends Omit<Change, "interval" | "level"> {
  /** The interval, or the one that `growth` times as many items would give at the same rates. */
  intervalAt(alpha: number, growth?: number): [number, number];
}

/**
 * The pairs of `repeat` and `control` that show whether an answer holds still, by item. Where an exact engine repeated
 * only a sample, and that bears it out, the control stands in for its own repeat.
 */
export function noisePairs(condition: Condition): ByChain<Pair> {
  const all = pairsOf(condition, REPEAT.name, CONTROL.name);
  const measured = all.filter(isScored);
  const exact = measured.length > 0 && !measured.some(hasChanged);
  const pairs = all.map((pair) => (exact && isNotSampled(pair.after) ? { ...pair, after: pair.before } : pair));
  return new ByChain(pairs.filter(bothAnswered));
}

/** Answers that are taken away are not counted as changed, so more than a margin of them rules out `absent`. */
export const losesTooMany = ({ answersLost, pairs }: Pick<Change, "answersLost" | "pairs">, margin: number) =>
  answersLost / (answersLost + pairs) > margin;

export const showsChange = (pair: Pair) => bothAnswered(pair) && !hasSamePrompt(pair);

/** 1 if only the treatment changed the item's answer, -1 if only `repeat` did, and otherwise 0. */
export function netChange(pair: Pair, noise: ByChain<Pair>): number {
  const repeated = noise.get(pair);
  return Number(hasChanged(pair)) - Number(repeated !== undefined && hasChanged(repeated));
}

const grown = (rate: NetRate, growth: number) => ({ ...rate, effectiveN: rate.effectiveN * growth });

/** Gives nothing if the treatment changed no prompt, since then nothing was tried. */
export function measureChange(all: Pair[], noise: ByChain<Pair>): MeasuredChange | undefined {
  const scored = all.filter(isScored);
  const identicalPrompts = scored.filter(hasSamePrompt).length;
  if (identicalPrompts === scored.length) return undefined;

  const pairs = scored.filter(showsChange);
  const counts = {
    pairs: pairs.length,
    leftOut: { identicalPrompts, noAnswer: scored.length - identicalPrompts - pairs.length },
    answersLost: scored.filter(losesAnswer).length,
    clusters: new Set(pairs.map(({ cluster }) => cluster)).size,
    changed: pairs.filter(hasChanged).length,
  };
  if (pairs.length === 0) return { ...counts, noise: 0, effect: null, intervalAt: () => [-1, 1] };

  const net = netRate(pairs.map((pair) => ({ value: netChange(pair, noise), cluster: pair.cluster })));
  // Items that `repeat` says nothing about are charged the noise of the others, with its uncertainty.
  const others = [...noise.values()].map((pair) => ({ value: Number(hasChanged(pair)), cluster: pair.cluster }));
  const unpaired = others.length === 0 ? 0 : sumOf(pairs, (pair) => Number(!noise.get(pair))) / pairs.length;
  const overall = unpaired === 0 ? undefined : netRate(others);
  const charged = unpaired * (overall?.up ?? 0);
  const ownNoise = counts.changed - sumOf(pairs, (pair) => netChange(pair, noise));
  return {
    ...counts,
    noise: ownNoise / pairs.length + charged,
    effect: (counts.changed - ownNoise) / pairs.length - charged,
    intervalAt(alpha, growth = 1) {
      const [low, high] = netRateInterval(grown(net, growth), alpha, noise.size > 0);
      const [least, most] = overall ? netRateInterval(grown(overall, growth), alpha, false) : [0, 0];
      return [Math.max(-1, low - unpaired * most), high - unpaired * least];
    },
  };
}
