import type { Chain } from "../../design/trial.js";
import { sameAnswer } from "../../tasks/formats/format.js";
import { type Condition, type Observation, trialsIn } from "../observations.js";

/** One item in a treated arm and in its baseline. */
export interface Pair extends Required<Chain> {
  cluster: string;
  before: Observation;
  after: Observation;
}

export function pairsOf({ arms, items, stopped }: Condition, arm: string, baseline: string): Pair[] {
  // An arm may go on as a baseline after its own contrast has stopped. A stopped condition's trials are in the run's order.
  const end = stopped?.stops.contrasts[arm]?.items;
  const pairs: Pair[] = [];
  for (const after of trialsIn({ arms }, arm)) {
    if (pairs.length === end) break;
    const { item, sample } = after;
    const before = arms.get(baseline)?.get(after);
    if (before) pairs.push({ item, sample, cluster: items.get(item)?.cluster ?? item, before, after });
  }
  return pairs;
}

export const isScored = ({ before, after }: Pair) => before.correct !== null && after.correct !== null;
export const bothAnswered = ({ before, after }: Pair) => before.answer !== null && after.answer !== null;
/** 1 if the treatment made the answer correct, -1 if it made it wrong, and otherwise 0. */
export const gainOf = ({ before, after }: Pair) => Number(after.correct) - Number(before.correct);
export const hasChanged = ({ before, after }: Pair) => !sameAnswer(before.answer, after.answer, after.equal);
export const hasSamePrompt = ({ before, after }: Pair) =>
  before.promptHash !== undefined && before.promptHash === after.promptHash;
/** The treatment took the answer away: the baseline has one, and the treated reply none. */
export const losesAnswer = (pair: Pair) =>
  isScored(pair) && !hasSamePrompt(pair) && pair.before.answer !== null && pair.after.answer === null;
