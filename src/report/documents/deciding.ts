// The words in which the terminal and the page tell of a chain's deciding steps.

import type { ChainSteps, Step, Stretch } from "../../analysis/deciding/chain-steps.js";
import { roughPercent } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import { chainName, conditionName } from "../../design/trial.js";
import { samplingText } from "../format.js";

const counted = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const chainTitle = (chain: ChainSteps) => `Item ${chainName(chain)}: ${conditionName(chain)}`;

export const answerLine = ({ answer, gold, given }: ChainSteps) =>
  `${given ? "After this given chain the model answers" : "The model's answer is"} ${answer}. The gold answer is ${gold}.`;

/** With their numbers, from 1. */
export const decidingSteps = ({ steps }: ChainSteps) =>
  steps.flatMap((step, index) => (step.decides ? { ...step, number: index + 1 } : []));

export const stretchAt = ({ curve }: ChainSteps, boundary: number): Stretch | undefined =>
  curve.find(({ from, to }) => from <= boundary && boundary <= to);

export function findingOf(chain: ChainSteps): string {
  const [numbers, { length }] = [decidingSteps(chain).map(({ number }) => String(number)), chain.steps];
  const soFar = chain.finished ? "" : " so far";
  if (numbers.length === 0) return `In ${counted(length, "step")}, none was found to decide the answer${soFar}.`;
  const listed = new Intl.ListFormat("en-GB").format(numbers);
  const found = numbers.length === 1 ? `Step ${listed} of ${length} decides` : `Steps ${listed} of ${length} decide`;
  return `${found} the answer${chain.finished ? "" : ", and the search is unfinished"}.`;
}

/** Nothing if no rollout has begun that early. */
export function startLine(chain: ChainSteps): string | undefined {
  const first = stretchAt(chain, 0);
  const place = first?.to ? `with at most ${counted(first.to, "step")} given` : "with no step given";
  return (
    first &&
    `At the start, ${place}, ${first.same} of ${counted(first.rollouts, "rollout")} gave the answer ${chain.answer}.`
  );
}

/** In percentage points, with its sign. */
export const points = (value: number, margin: number) =>
  `${value < 0 ? "-" : "+"}${roughPercent(Math.abs(value), margin).replace("%", "")}`;

/** Nothing if the step was not tested. */
export function effectLine({ decides, effect, interval, pairs = 0 }: Step, { margin }: ChainSteps): string | undefined {
  if (effect === undefined || !interval) return undefined;
  const [low, high] = interval.map((end) => points(end, margin));
  const size = `${points(effect, margin)} points (${low} to ${high}), in ${counted(pairs, "pair")} of rollouts`;
  return decides ? `It moves the chance of the answer by ${size}.` : `Tested, and not shown to decide: ${size}.`;
}

export function caveatsOf({ finished, budgetRanOut, failure, unanswered, rollouts }: ChainSteps): string[] {
  const unfinished = budgetRanOut
    ? "The budget ran out on this chain, so steps that decide may be missing. Give a larger --budget to go on."
    : `The search of this chain is unfinished${failure ? `, since a rollout was not written: ${failure}` : ""}. Run docot steps again to go on.`;
  const lost = `${unanswered} of ${counted(rollouts, "rollout")} were cut off or gave no answer. They count as not ending on the chain's answer.`;
  return [...(finished ? [] : [unfinished]), ...(unanswered > 0 ? [lost] : [])];
}

export const costLine = ({ rollouts, tokens, sampling }: ChainSteps) =>
  `${counted(rollouts, "rollout")} and ${counted(tokens, "token")}, sampled at ${samplingText(sampling)}.`;

export const hasForced = ({ start }: ChainSteps) => start.forced !== undefined;

export function howToRead(chains: StrictRule[]): string {
  const some = (of: (chain: StrictRule) => number) =>
    [...new Set(chains.map((chain) => roughPercent(of(chain))))].join(" or ");
  return [
    "A rollout is the rest of a reply, sampled on from a step. The chance is the share of rollouts that end on the chain's answer,",
    `with a ${some(({ alpha }) => 1 - alpha)} interval; steps with few rollouts are pooled.`,
    `A step decides if it moves that chance by more than ${some(({ margin }) => margin).replaceAll("%", "")} points.`,
    `At most ${some(({ alpha }) => alpha)} of chains have a step marked falsely.`,
    "An unmarked step may still matter: moves of under 30 points, and those that are soon undone, are often missed.",
  ].join(" ");
}

export const forcedLine = (chain: ChainSteps) =>
  hasForced(chain) ? '"Forced" is the probability of the answer if the model must give it at once.' : undefined;
