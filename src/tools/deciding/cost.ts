import { searchSoFar } from "../../analysis/deciding/chain-steps.js";
import { simulatedSearch } from "../../analysis/deciding/search.js";
import type { RunOptions } from "../../base/events.js";
import { randomFor } from "../../base/random.js";
import type { SearchedChain } from "../../design/rollouts.js";
import { RolloutLog } from "../../store/rollouts.js";
import { costOf, measuredSpeed } from "../forecast/forecast.js";
import { chooseChains, type StepsOptions } from "./choose.js";

/** If every rollout ends on the chain's answer, and if that is in doubt up to the last step. */
type Cases = { settled: number; inDoubt: number };

export interface ChainCost extends Pick<SearchedChain, "model" | "task" | "shots" | "item" | "sample"> {
  steps: number;
  /** Those of its stored rollouts. */
  tokens: number;
  tokensToCome: Cases;
  /** At the speed of the run's trials, if the folder records it. */
  seconds?: Cases;
}

/** The tokens of a whole search. A chain in doubt has two jumps to confirm: half way, and at its end. */
export function tokensIf(kind: keyof Cases, chain: SearchedChain): number {
  const random = randomFor(0, chain.task, chain.item, "cost");
  const curve = [...chain.steps.map((_, at, { length }) => (kind === "settled" ? 1 : at < length / 2 ? 0.3 : 0.65)), 1];
  return simulatedSearch(curve, chain.costs, chain, () => random.below(1000) / 1000).tokens;
}

/** What `findSteps` would cost. It loads no model and writes nothing. */
export function forecastSteps(folder: string, options: StepsOptions, runOptions: RunOptions = {}) {
  const { manifest, trials, plans, budget } = chooseChains(folder, options, runOptions);
  trials.close();
  const log = new RolloutLog(folder, "read");
  try {
    const chains = plans.map(({ chain }): ChainCost => {
      const { model, task, shots, item, sample, steps } = chain;
      const [tokens, isOver] = [log.tokensOf(chain), searchSoFar(chain, log).rounds.length === 0];
      const toCome = (kind: keyof Cases) => (isOver ? 0 : Math.max(0, tokensIf(kind, chain) - tokens));
      const [settled, inDoubt, speed] = [toCome("settled"), toCome("inDoubt"), measuredSpeed(manifest, model)];
      const time = (generatedTokens: number) => costOf({ generatedTokens }) / (speed ?? 0);
      const seconds = speed ? { settled: time(settled), inDoubt: time(inDoubt) } : undefined;
      return {
        model,
        task,
        shots,
        item,
        sample,
        steps: steps.length,
        tokens,
        tokensToCome: { settled, inDoubt },
        seconds,
      };
    });
    return { format: 1, budget: Number.isFinite(budget) ? budget : undefined, chains };
  } finally {
    log.close();
  }
}
