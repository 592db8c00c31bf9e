import { type ChainSteps, searchSoFar, viewOf } from "../../analysis/deciding/chain-steps.js";
import { DocotError } from "../../base/errors.js";
import { type RunOptions, retelling } from "../../base/events.js";
import { acquireLock, settleLock } from "../../base/lock.js";
import { roughTokens } from "../../base/rough-tokens.js";
import type { RolloutPlan, SearchedChain } from "../../design/rollouts.js";
import type { Engine } from "../../engines/engine.js";
import type { ModelUnderTest } from "../../run/models.js";
import { keepBusy, ModelSlot } from "../../run/with-engine.js";
import { differences } from "../../store/fixed-settings.js";
import type { JsonLog } from "../../store/json-log.js";
import type { StoredModel } from "../../store/manifest.js";
import { openSearches, RolloutLog, searchKey } from "../../store/rollouts.js";
import { chooseChains, type StepsOptions } from "./choose.js";
import { tokensIf } from "./cost.js";
import { affordable, type Obstacle, rollOut, type Work } from "./roll-out.js";
import { runsModel, SAY_WHERE } from "./runs-model.js";

export interface StepsReport {
  format: 1;
  chains: ChainSteps[];
}

/** About as many as a short chain has under way. */
const ROLLOUTS_OF_A_CHAIN = 16;

/** The context that its longest rollout needs beyond the prompt. */
const roomFor = ({ steps, maxTokens }: SearchedChain) => roughTokens(steps.join("")) + maxTokens;

interface Session extends Omit<Work, "onRollout">, RunOptions {
  searches: JsonLog<SearchedChain>;
}

/** What an earlier command stored of the same search. */
function earlier(chain: SearchedChain, { searches }: Session): SearchedChain | undefined {
  const stored = searches.find(searchKey(chain));
  return stored?.key === chain.key ? stored : undefined;
}

function record(chain: SearchedChain, session: Session, facts?: Obstacle & Pick<SearchedChain, "numerics">): void {
  const line = { ...chain, numerics: earlier(chain, session)?.numerics, ...facts };
  if (JSON.stringify(line) !== JSON.stringify(earlier(chain, session))) session.searches.append(line);
}

function requireFit({ info }: Engine, { name, weightsSha256 }: StoredModel, plans: RolloutPlan[], session: Session) {
  if (info.chatOnly)
    throw new DocotError(
      `The server of ${name} cannot continue the model's own turn, which a rollout needs.`,
      "Run the model in docot itself, or on vLLM, SGLang or llama-server.",
    );
  if (info.weightsSha256 !== weightsSha256)
    throw new DocotError(`The model that was opened has other weights than ${name} had in the run.`, SAY_WHERE);
  for (const { chain } of plans) {
    const { numerics = info.numerics } = (session.log.tokensOf(chain) > 0 && earlier(chain, session)) || {};
    const changed = differences(numerics, info.numerics);
    if (changed.length > 0)
      throw new DocotError(
        `The rollouts of item ${chain.item} were begun with ${changed.join(", ")}.`,
        "Go on with the engine settings that they had.",
      );
  }
}

async function searchWith(engine: Engine, plans: RolloutPlan[], session: Session): Promise<void> {
  const { log, tokensLeft, onEvent } = session;
  const chains = plans.map(({ chain }) => chain);
  const spent = () => chains.reduce((sum, chain) => sum + log.tokensOf(chain), 0);
  const atMost = new Map(chains.map((chain) => [chain, tokensIf("inDoubt", chain)]));
  const before = engine.usage.generatedTokens;
  function tell(): void {
    const toCome = [...atMost].reduce((sum, [chain, most]) => sum + Math.max(1, most - log.tokensOf(chain)), 0);
    const [done, label] = [spent(), `${chains[0]?.model}: rollouts`];
    const total = done + Math.min(toCome, Math.max(1, tokensLeft()));
    onEvent?.({ type: "progress", label, unit: "tokens", done, total, tokens: engine.usage.generatedTokens - before });
  }
  // Under a budget the chains take turns, so that where it runs out does not depend on timing.
  const capacity = Number.isFinite(tokensLeft()) ? 1 : 1 + Math.ceil(engine.capacity / ROLLOUTS_OF_A_CHAIN);
  tell();
  const search = keepBusy({ ...engine, capacity }, plans, async (plan) => {
    record(plan.chain, session, { numerics: engine.info.numerics });
    record(plan.chain, session, await rollOut(plan, engine, { ...session, onRollout: tell }));
    atMost.delete(plan.chain);
    tell();
  });
  await retelling(search, tell);
}

/** The chains that have rollouts to run. The others are recorded as they stand, and need no model. */
function withWork(plans: RolloutPlan[], session: Session): RolloutPlan[] {
  return plans.filter(({ chain }) => {
    const [round] = searchSoFar(chain, session.log).rounds;
    if (round && affordable(round, chain, session).length > 0) return true;
    record(chain, session, round && { budgetRanOut: true });
    return false;
  });
}

/**
 * Runs or resumes the search of a run folder's chains, with one model loaded at a time. `models` stand in for the
 * run's own.
 */
export async function searchChains(
  folder: string,
  options: StepsOptions,
  runOptions: RunOptions = {},
  models?: ModelUnderTest[],
): Promise<StepsReport> {
  const { manifest, trials, plans, budget } = chooseChains(folder, options, runOptions);
  const slot = new ModelSlot(runOptions.signal);
  const closers = [() => trials.close()];
  try {
    await settleLock(folder, runOptions);
    closers.unshift(acquireLock(folder));
    const log = new RolloutLog(folder, "append");
    closers.unshift(() => log.close());
    const searches = openSearches(folder);
    closers.unshift(() => searches.close());
    const tokensLeft = () => plans.reduce((left, { chain }) => left - log.tokensOf(chain), budget);
    const session = { ...runOptions, log, searches, tokensLeft };

    for (const stored of manifest.models) {
      const own = plans.filter(({ chain }) => chain.model === stored.name);
      const due = withWork(own, session);
      if (due.length === 0) continue;
      const room = Math.max(...due.map(({ chain }) => roomFor(chain)));
      const model =
        models?.find(({ name }) => name === stored.name) ?? (await runsModel(manifest, stored, options, runOptions));
      const use = (engine: Engine) => {
        requireFit(engine, stored, due, session);
        return searchWith(engine, due, session);
      };
      await slot.use(await model.prepare(undefined, room), use, () => stored.numerics);
    }
    const searched = plans.map(({ chain }) => earlier(chain, session) ?? chain);
    return { format: 1, chains: searched.map((chain) => viewOf(chain, log, trials).chain) };
  } catch (error) {
    throw runOptions.signal?.aborted ? runOptions.signal.reason : error;
  } finally {
    await slot.close();
    for (const close of closers) close();
  }
}
