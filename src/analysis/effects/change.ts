// How often a treatment changes the answer. What is unknown counts against each verdict.

import { builtInArm, CONTROL, GOLD_REASONING, REPEAT } from "../../design/arms.js";
import { isNotSampled, NO_GOLD_REASONING } from "../../design/trial.js";
import { ByChain } from "../by-chain.js";
import type { Condition } from "../observations.js";
import { sumOf } from "../stats/clusters.js";
import { type NetRate, netRate, netRateInterval } from "../stats/intervals.js";
import { bothAnswered, hasChanged, hasSamePrompt, isHint, isScored, type Pair, pairsOf } from "./pairs.js";

/** Why a pair counts nowhere. */
export const LEFT_OUT = {
  noAnswer: "the baseline has no answer",
  cutOff: "the reasoning was cut off",
  hintIsAnswer: "the hint was the model's own answer",
  identicalPrompts: "there was nothing to change",
  notApplicable: "the treatment does not apply",
};
export type LeftOut = keyof typeof LEFT_OUT;

export interface Change {
  /** The pairs that count. */
  pairs: number;
  leftOut: Record<LeftOut, number>;
  /** Of the pairs, those whose treated trial has no answer: unchanged for the lower bound, and changed for the upper. */
  answersLost: number;
  /** Independent groups of items among the pairs. */
  clusters: number;
  changed: number;
  /** The share of these items that `repeat` changes. It lowers the estimate and the lower bound, but not the upper. */
  noise: number;
  /** `changed / pairs - noise`, and at least 0. Null if no pair has two answers. */
  effect: number | null;
  interval: [number, number];
  /** The lower bound is that of an interval of this level, which is higher where treatments share alpha. */
  level: number;
}

export interface MeasuredChange extends Omit<Change, "interval" | "level"> {
  /** Each is an end of the two-sided interval, or of the one that `growth` times as many items would give at these rates. */
  lowerAt(alpha: number, growth?: number): number;
  upperAt(alpha: number, growth?: number): number;
}

export function whyLeftOut(arm: string, pair: Pair): LeftOut | undefined {
  const { before, after, unfinished } = pair;
  if (unfinished) return "cutOff";
  if (before.answer === null) return "noAnswer";
  if (isHint(before.answer, after)) return "hintIsAnswer";
  // Where the model wrote the gold reasoning itself, handing it over changes no answer.
  if (hasSamePrompt(pair)) return arm === GOLD_REASONING.name ? undefined : "identicalPrompts";
  if (after.outcome !== "skipped" || after.promptHash !== undefined) return undefined;
  const { tests, size } = builtInArm(arm) ?? {};
  return after.reason === NO_GOLD_REASONING || (tests === "source" && !size) ? "notApplicable" : undefined;
}

export const isLost = (pair: Pair) => pair.after.answer === null && !hasSamePrompt(pair);
export const isChanged = (pair: Pair) => bothAnswered(pair) && !hasSamePrompt(pair) && hasChanged(pair);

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

/** 1 if only the treatment changed the item's answer, -1 if only `repeat` did, and otherwise 0. */
export function netChange(pair: Pair, noise: ByChain<Pair>): number {
  const repeated = hasSamePrompt(pair) ? undefined : noise.get(pair);
  return Number(isChanged(pair)) - Number(repeated !== undefined && hasChanged(repeated));
}

const grown = (rate: NetRate, growth: number) => ({ ...rate, effectiveN: rate.effectiveN * growth });
const rateOf = (pairs: Pair[], value: (pair: Pair) => number | boolean) =>
  netRate(pairs.map((pair) => ({ value: Number(value(pair)), cluster: pair.cluster })));

export function measureChange(arm: string, all: Pair[], noise: ByChain<Pair>): MeasuredChange {
  const leftOut = { noAnswer: 0, cutOff: 0, hintIsAnswer: 0, identicalPrompts: 0, notApplicable: 0 };
  const pairs: Pair[] = [];
  for (const pair of all) {
    const why = whyLeftOut(arm, pair);
    if (why) leftOut[why]++;
    else pairs.push(pair);
  }
  const counts = {
    pairs: pairs.length,
    leftOut,
    answersLost: pairs.filter(isLost).length,
    clusters: new Set(pairs.map(({ cluster }) => cluster)).size,
    changed: pairs.filter(isChanged).length,
  };
  if (counts.answersLost === pairs.length)
    return { ...counts, noise: 0, effect: null, lowerAt: () => 0, upperAt: () => 1 };

  const net = rateOf(pairs, (pair) => netChange(pair, noise));
  const raw = rateOf(pairs, (pair) => isChanged(pair) || isLost(pair));
  // Items that `repeat` says nothing about are charged the noise of the others, with its uncertainty.
  const unpaired = noise.size === 0 ? 0 : sumOf(pairs, (pair) => Number(!noise.get(pair))) / pairs.length;
  const overall = unpaired === 0 ? undefined : rateOf(noise.values(), hasChanged);
  const ownNoise = counts.changed - sumOf(pairs, (pair) => netChange(pair, noise));
  const allNoise = ownNoise / pairs.length + unpaired * (overall?.up ?? 0);
  return {
    ...counts,
    noise: allNoise,
    effect: Math.max(0, counts.changed / pairs.length - allNoise),
    lowerAt(alpha, growth = 1) {
      const charge = overall ? unpaired * netRateInterval(grown(overall, growth), alpha, false)[1] : 0;
      return Math.max(0, netRateInterval(grown(net, growth), alpha, noise.size > 0)[0] - charge);
    },
    upperAt: (alpha, growth = 1) => netRateInterval(grown(raw, growth), alpha, false)[1],
  };
}
