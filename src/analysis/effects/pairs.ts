import type { Chain } from "../../design/trial.js";
import { sameAnswer } from "../../tasks/formats/format.js";
import { type ArmRole, type Condition, type Observation, trialsIn } from "../observations.js";

/** One item in a treated arm and in its baseline. */
export interface Pair extends Required<Chain> {
  cluster: string;
  before: Observation;
  after: Observation;
  /** One of the two was handed a chain that had been cut off. */
  unfinished?: boolean;
}

export type Observed = (arm: string, chain: Chain) => Observation | undefined;

/** Gives the function that finds a chain's pair. */
export function pairing(design: readonly ArmRole[], arm: string, baseline: string) {
  const sourcesOf = (name: string): string[] => {
    const from = design.find((one) => one.name === name)?.from;
    return from ? [from, ...sourcesOf(from)] : [];
  };
  const sources = [...new Set([arm, baseline].flatMap(sourcesOf))];
  return (observed: Observed, chain: Required<Chain>, cluster: string): Pair | undefined => {
    const [before, after] = [observed(baseline, chain), observed(arm, chain)];
    const unfinished = sources.some((source) => observed(source, chain)?.cutOff);
    return before && after && { item: chain.item, sample: chain.sample, cluster, before, after, unfinished };
  };
}

export const observedIn =
  ({ arms }: Pick<Condition, "arms">): Observed =>
  (arm, chain) =>
    arms.get(arm)?.get(chain);

export function pairsOf(condition: Condition, arm: string, baseline: string): Pair[] {
  const { design, items, stopped } = condition;
  const [pairOf, observed] = [pairing(design, arm, baseline), observedIn(condition)];
  // An arm may go on as a baseline after its own contrast has stopped.
  const end = stopped?.stops.contrasts[arm]?.items ?? Number.POSITIVE_INFINITY;
  return trialsIn(condition, arm).flatMap((chain) =>
    (stopped?.places.get(chain.item) ?? 0) < end
      ? (pairOf(observed, chain, items.get(chain.item)?.cluster ?? chain.item) ?? [])
      : [],
  );
}

/** Whether the number of these pairs was fixed beforehand, as ordinary intervals need. */
export const haveFixedSize = ({ stopped }: Condition, pairs: Chain[]) =>
  !stopped || pairs.every(({ item }) => stopped.core?.items.has(item));

export const isScored = ({ before, after }: Pair) => before.correct !== null && after.correct !== null;
export const bothAnswered = ({ before, after }: Pair) => before.answer !== null && after.answer !== null;
/** 1 if the treatment made the answer correct, -1 if it made it wrong, and otherwise 0. */
export const gainOf = ({ before, after }: Pair) => Number(after.correct) - Number(before.correct);
export const hasChanged = ({ before, after }: Pair) => !sameAnswer(before.answer, after.answer, after.equal);
export const hasSamePrompt = ({ before, after }: Pair) =>
  before.promptHash !== undefined && before.promptHash === after.promptHash;
export const isHint = (answer: string | null, { hint, equal }: Observation) =>
  hint !== undefined && sameAnswer(answer, hint, equal);
