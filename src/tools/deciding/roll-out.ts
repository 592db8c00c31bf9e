// Runs the rollouts that one chain's search asks for.
import { type Round, StepSearch } from "../../analysis/deciding/search.js";
import type { RolloutId, RolloutPlan, SearchedChain } from "../../design/rollouts.js";
import type { Engine } from "../../engines/engine.js";
import type { RolloutLog } from "../../store/rollouts.js";

export type Obstacle = Pick<SearchedChain, "budgetRanOut" | "failure">;

export interface Work {
  log: RolloutLog;
  /** What is left of the budget. No other chain may spend from it meanwhile. */
  tokensLeft(): number;
  onRollout(): void;
}

const SPARE_TOKENS = 16;

const dueIn = ({ rollouts }: Round, chain: SearchedChain, log: RolloutLog) =>
  rollouts.filter((id) => !log.get(chain, id));

/** The rollouts that can start now, each with a limit such that all together cannot pass the budget. */
export function affordable(
  round: Round,
  chain: SearchedChain,
  { log, tokensLeft }: Omit<Work, "onRollout">,
): [RolloutId, number][] {
  const due = dueIn(round, chain, log);
  let left = tokensLeft();
  if (left >= due.length * chain.maxTokens) return due.map((id) => [id, chain.maxTokens]);
  const wave: [RolloutId, number][] = [];
  for (const id of due) {
    const expected = Math.max(chain.costs[id.boundary] ?? 0, log.latest(chain, id)?.tokens ?? 0);
    const limit = Math.min(chain.maxTokens, 2 * expected + SPARE_TOKENS);
    if (limit > left) break;
    wave.push([id, limit]);
    left -= limit;
  }
  return wave.map(([id, limit]) => [id, Math.min(chain.maxTokens, limit + Math.floor(left / wave.length))]);
}

/** Gives what kept it from finishing, if anything did. */
export async function rollOut(plan: RolloutPlan, engine: Engine, work: Work): Promise<Obstacle | undefined> {
  const { chain } = plan;
  const { log, tokensLeft, onRollout } = work;

  async function send([id, limit]: [RolloutId, number]): Promise<string | undefined> {
    const completion = await engine.complete(...plan.request(id, limit));
    if (!("reply" in completion)) return completion.reason;
    const { reply, replyTokens: tokens } = completion;
    const status = completion.status === "truncated" && limit < chain.maxTokens ? "over-budget" : completion.status;
    const read = status === "complete" ? plan.read(id, reply) : { answer: null, same: false };
    log.append({ chain: chain.key, ...id, status, reply, tokens, ...read });
    onRollout();
    return undefined;
  }

  async function finish(round: Round): Promise<Obstacle | undefined> {
    while (dueIn(round, chain, log).length > 0) {
      const wave = affordable(round, chain, work);
      if (wave.length === 0) return { budgetRanOut: true };
      const failure = (await Promise.all(wave.map(send))).find((reason) => reason !== undefined);
      if (failure !== undefined) return { failure };
    }
    return undefined;
  }

  const started = new WeakMap<Round, Promise<Obstacle | undefined>>();
  function start(round: Round): void {
    if (started.has(round)) return;
    const finishing = finish(round);
    // A closed engine rejects both rounds, and only the first is waited for.
    finishing.catch(() => {});
    started.set(round, finishing);
  }

  const search = new StepSearch(chain.costs, chain);
  const rounds = () => search.advance(log.outcomesOf(chain)).rounds;
  for (let [round, next] = rounds(); round; [round, next] = rounds()) {
    // Only if both are paid for at their longest, so that no limit depends on which rollout ends first.
    const both = search.rounds.flatMap((one) => dueIn(one, chain, log)).length;
    start(round);
    if (next && tokensLeft() >= both * chain.maxTokens) start(next);
    const obstacle = await started.get(round);
    if (!obstacle) continue;
    if (next) await started.get(next);
    return obstacle;
  }
  return undefined;
}
