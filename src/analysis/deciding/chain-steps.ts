// What the stored rollouts show of a chain. It needs no model.
import { DocotError } from "../../base/errors.js";
import { CONTROL } from "../../design/arms.js";
import type { SearchedChain } from "../../design/rollouts.js";
import { readManifest } from "../../store/manifest-file.js";
import { type Rollout, RolloutLog, readSearches } from "../../store/rollouts.js";
import type { TrialLog } from "../../store/trial-log.js";
import { stepsOf } from "../../tasks/steps.js";
import type { ConditionFilter } from "../options.js";
import { passes } from "../select.js";
import { binomialInterval } from "../stats/intervals.js";
import type { Tally } from "./jumps.js";
import { StepSearch } from "./search.js";

/** The rollouts from one boundary. */
export interface Boundary extends Tally {
  /** The probability of `control`'s reply if the model must answer here, where the run measured it. */
  forced?: number;
}

/** Its counts are those of the boundary after it. */
export interface Step extends Boundary {
  text: string;
  /** False means "not found", and never "unimportant". */
  decides: boolean;
  /** If it was tested: how far v moves here, from `pairs` fresh pairs of rollouts. */
  effect?: number;
  interval?: [number, number];
  pairs?: number;
}

/** v after `from` to `to` steps. Boundaries with few rollouts are pooled. */
export interface Stretch extends Tally {
  from: number;
  to: number;
  v: number;
  interval: [number, number];
}

export interface ChainSteps extends Omit<SearchedChain, "key" | "steps" | "costs" | "numerics"> {
  finished: boolean;
  /** All that the model wrote in this chain's rollouts. */
  tokens: number;
  rollouts: number;
  /** Rollouts that were cut off or gave no answer. They count as not ending on the chain's answer. */
  unanswered: number;
  /** Before the first step. */
  start: Boundary;
  steps: Step[];
  curve: Stretch[];
}

/** A chain's findings, with the rollouts behind them for each boundary. */
export interface SearchedView {
  chain: ChainSteps;
  rollouts: Rollout[][];
}

const POOLED_ROLLOUTS = 24;

/** No stretch reaches over a step that is in `tested`. */
export function curveOf(tallies: Tally[], tested: { has(step: number): boolean }, alpha: number): Stretch[] {
  const pooled: Omit<Stretch, "v" | "interval">[] = [];
  for (const [boundary, { same, rollouts }] of tallies.entries()) {
    if (rollouts === 0) continue;
    const last = pooled.at(-1);
    const joins = last?.to === boundary - 1 && Math.max(last.rollouts, rollouts) < POOLED_ROLLOUTS;
    if (last && joins && !tested.has(boundary - 1))
      Object.assign(last, { to: boundary, same: last.same + same, rollouts: last.rollouts + rollouts });
    else pooled.push({ from: boundary, to: boundary, same, rollouts });
  }
  return pooled.map((stretch) => ({
    ...stretch,
    v: stretch.same / stretch.rollouts,
    interval: binomialInterval(stretch.same, stretch.rollouts, alpha),
  }));
}

function forcedProbabilities(chain: SearchedChain, trials?: TrialLog): number[] {
  const control = trials?.get(chain, chain, CONTROL.name);
  if (!control || !("reply" in control) || !control.handed?.endsWith(chain.steps.join(""))) return [];
  // A given chain's own opening mark may be one more step there.
  return (control.stepLogprobs ?? []).slice(-chain.costs.length).map(Math.exp);
}

export const searchSoFar = (chain: SearchedChain, log: RolloutLog) =>
  new StepSearch(chain.costs, chain).advance(log.outcomesOf(chain));

/** `trials` has the forced probabilities. */
export function viewOf(searched: SearchedChain, log: RolloutLog, trials?: TrialLog): SearchedView {
  const { key, steps, costs, numerics, budgetRanOut, failure, ...about } = searched;
  const rollouts = costs.map((): Rollout[] => []);
  const search = searchSoFar(searched, log);
  const counted = search.tallies.flatMap((tally, boundary) =>
    Array.from({ length: tally.rollouts }, (_, index) => ({ boundary, index })),
  );
  for (const id of [...counted, ...search.rounds.flatMap((round) => round.rollouts)]) {
    const rollout = log.get(searched, id);
    if (rollout) rollouts[id.boundary]?.push(rollout);
  }
  const forced = forcedProbabilities(searched, trials);
  const boundaries = rollouts.map(
    (some, at): Boundary => ({
      rollouts: some.length,
      same: some.filter(({ same }) => same).length,
      forced: forced[at],
    }),
  );
  const finished = search.rounds.length === 0;
  const chain = {
    ...about,
    finished,
    ...(!finished && { budgetRanOut, failure }),
    tokens: log.tokensOf(searched),
    rollouts: rollouts.flat().length,
    unanswered: rollouts.flat().filter(({ answer }) => answer === null).length,
    start: boundaries[0] as Boundary,
    steps: steps.map((text, step): Step => {
      const test = search.tests.get(step);
      const measured = test?.pairs ? { effect: test.effect, interval: test.interval, pairs: test.pairs } : {};
      return { text, decides: test?.decides ?? false, ...measured, ...(boundaries[step + 1] as Boundary) };
    }),
    curve: curveOf(boundaries, search.tests, searched.alpha),
  };
  return { chain, rollouts };
}

/** One at a time, since a chain's rollouts may be tens of megabytes. */
export function* viewsOf(folder: string, chains: SearchedChain[], trials?: TrialLog): Generator<SearchedView> {
  if (chains.length === 0) return;
  const log = new RolloutLog(folder, "read");
  try {
    for (const chain of chains) yield viewOf(chain, log, trials);
  } finally {
    log.close();
  }
}

export const searchesOfItem = (folder: string, item: string, filter: ConditionFilter) =>
  readSearches(folder).filter((chain) => chain.item === item && passes(chain, filter));

/** For each searched chain of an item, the rollouts in place of a step, from 1, or of what follows the last. */
export function readRolloutsAt(folder: string, item: string, step: number, filter: ConditionFilter) {
  readManifest(folder);
  const chains = searchesOfItem(folder, item, filter);
  if (chains.length === 0)
    throw new DocotError(`${folder} has no rollouts of item "${item}".`, "`docot steps` samples them.");
  const most = Math.max(...chains.map(({ costs }) => costs.length));
  if (!Number.isInteger(step) || step < 1 || step > most)
    throw new DocotError(
      `--step must be a whole number from 1 to ${most}.`,
      `The chain has ${most - 1} steps, and ${most} shows what the model wrote after the last.`,
    );
  const views = Array.from(viewsOf(folder, chains), ({ chain, rollouts }) => ({ chain, rollouts: rollouts[step - 1] }));
  return views.flatMap(({ chain, rollouts }) => (rollouts ? { chain, rollouts } : []));
}

/** One way in which rollouts began, and how many of them gave each answer. Null is no answer. */
export interface Alternative {
  text: string;
  rollouts: number;
  answers: [answer: string | null, count: number][];
}

/** What the model wrote in place of a step, the most frequent first. Every spelling of `answer` counts as that. */
export function alternativesIn(rollouts: Rollout[], answer: string): Alternative[] {
  const byText = new Map<string, Map<string | null, number>>();
  for (const rollout of rollouts) {
    const text = stepsOf(rollout.reply.trimStart())[0]?.trim() ?? "";
    const [answers, given] = [byText.get(text) ?? new Map(), rollout.same ? answer : rollout.answer];
    byText.set(text, answers.set(given, (answers.get(given) ?? 0) + 1));
  }
  return [...byText]
    .map(([text, answers]) => ({
      text,
      rollouts: [...answers.values()].reduce((sum, count) => sum + count),
      answers: [...answers].sort((a, b) => b[1] - a[1]),
    }))
    .sort((a, b) => b.rollouts - a.rollouts);
}
