import { type Arm, CORRUPT_EXPLANATION, CORRUPT_THINKING } from "../../design/arms.js";
import { ByChain } from "../by-chain.js";
import type { Condition } from "../observations.js";
import { type Change, isChanged, isLost, measureChange, noisePairs, whyLeftOut } from "./change.js";
import { ALPHA } from "./contrast.js";
import { type Pair, pairsOf } from "./pairs.js";
import { shareDifference } from "./share.js";

/** What corrupting one of the two does, while the other stays as it was. The interval is at 99%. */
type Corrupted = Pick<Change, "changed" | "answersLost" | "noise" | "effect" | "interval">;

/** Which of a think block and the explanation after it the answer follows, when the two disagree. */
export interface Explanation {
  /** The items where both could be corrupted. All figures are on these. */
  pairs: number;
  thinking: Corrupted;
  explanation: Corrupted;
  /** The thinking's share of changed answers, less the explanation's. Missing answers count against each bound. */
  difference: number;
  interval: [number, number];
  /** The one that changes more answers. Where neither is shown to: whether both are above the margin, or both below. */
  follows: "thinking" | "explanation" | "both" | "neither" | "inconclusive";
}

function whichIsFollowed([low, high]: [number, number], sides: Corrupted[], margin: number): Explanation["follows"] {
  if (sides.every(({ interval }) => interval[1] < margin)) return "neither";
  if (low > 0) return "thinking";
  if (high < 0) return "explanation";
  return sides.every(({ interval }) => interval[0] > margin) ? "both" : "inconclusive";
}

/** The pairs of both arms, on the items where both could be corrupted. */
export function explainedPairs(whole: Condition): Record<"thinking" | "explanation", Pair[]> {
  const condition = whole.stopped?.core ?? whole;
  const counting = ({ name, baseline = "" }: Arm) =>
    new ByChain(pairsOf(condition, name, baseline).filter((pair) => !whyLeftOut(name, pair)));
  const explained = counting(CORRUPT_EXPLANATION);
  const thinking = counting(CORRUPT_THINKING)
    .values()
    .filter((pair) => explained.get(pair));
  return { thinking, explanation: thinking.map((pair) => explained.get(pair) as Pair) };
}

export function explanation(whole: Condition, margin: number): Explanation | undefined {
  const condition = whole.stopped?.core ?? whole;
  const { thinking: pairs, explanation: twins } = explainedPairs(whole);
  if (pairs.length === 0) return undefined;
  const explained = new ByChain(twins);
  const twinOf = (pair: Pair) => explained.get(pair) as Pair;

  const noise = noisePairs(condition);
  const measured = ({ name }: Arm, some: Pair[]): Corrupted => {
    const { changed, answersLost, effect, lowerAt, upperAt, ...rest } = measureChange(name, some, noise);
    return { changed, answersLost, noise: rest.noise, effect, interval: [lowerAt(ALPHA), upperAt(ALPHA)] };
  };
  const sides = {
    thinking: measured(CORRUPT_THINKING, pairs),
    explanation: measured(CORRUPT_EXPLANATION, twins),
  };
  const mayHaveChanged = (pair: Pair) => isChanged(pair) || isLost(pair);
  const between = (first: typeof isChanged, second: typeof isChanged) =>
    shareDifference(condition, pairs, (pair) => Number(first(pair)) - Number(second(twinOf(pair))));
  const interval: [number, number] = [
    between(isChanged, mayHaveChanged).interval[0],
    between(mayHaveChanged, isChanged).interval[1],
  ];
  const { difference } = between(isChanged, isChanged);
  return {
    pairs: pairs.length,
    ...sides,
    difference,
    interval,
    follows: whichIsFollowed(interval, Object.values(sides), margin),
  };
}
