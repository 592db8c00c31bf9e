import type { EdgeProgress } from "../base/events.js";
import { type Arm, COT, DIRECT, GOLD_REASONING } from "../design/arms.js";
import {
  type Ask,
  type ConditionPlan,
  dueIn,
  type ItemState,
  type ModelIdentity,
  needsOf,
  samplesOf,
} from "../design/planner.js";
import type { StoredTrial } from "../design/trial.js";
import type { Completion, Engine } from "../engines/engine.js";
import type { TrialLog } from "../store/trial-log.js";
import type { Item } from "../tasks/item.js";
import { RepeatSample } from "./repeat-sample.js";

/** Where the trials of one condition come from and go to. */
export interface Ledger extends Pick<ItemState, "plan" | "model" | "failedRewrites"> {
  log: TrialLog;
  repeats: RepeatSample;
}

export const ledgerFor = (
  plan: ConditionPlan,
  model: ModelIdentity & { exact?: boolean },
  log: TrialLog,
  failedRewrites: ReadonlySet<string> = new Set(),
): Ledger => ({ plan, model, log, failedRewrites, repeats: new RepeatSample(plan, log, model.exact) });

export interface Wanted {
  item: Item;
  /** Asked again as each arm's turn comes, since one may have stopped meanwhile. */
  arms(): Arm[];
}

/** Says which items and arms are still wanted. */
export interface Policy {
  /** At most. */
  readonly trialsLeft: number;
  readonly edges?: EdgeProgress[];
  /** Nothing, if no more is wanted until an item under way has ended. */
  next(): Wanted | undefined;
  ended(wanted: Wanted): void;
}

/** An item as the planner sees it. */
export function itemState({ log, repeats, ...facts }: Ledger, item: Item) {
  const read = new Map<string, StoredTrial | undefined>();
  const stored = (arm: string, sample: number) => {
    const key = `${sample} ${arm}`;
    if (!read.has(key)) read.set(key, log.get(facts.plan.id, { item: item.id, sample }, arm));
    return read.get(key);
  };
  const store = (trial: StoredTrial) => {
    log.append(trial);
    read.set(`${trial.sample ?? 0} ${trial.arm}`, trial);
  };
  const [replies, awaitedArms] = [new Map<string, Completion>(), new Map<string, Arm>()];
  return { ...facts, item, stored, store, replies, awaitedArms, sparesRepeat: !repeats.has(item) };
}

/** Calls `start` once for each key, however often it is asked for. */
function once<Key, T>(started: Map<Key, T>, key: Key, start: () => T): T {
  if (!started.has(key)) started.set(key, start());
  return started.get(key) as T;
}

/** Plans, sends and stores until the item needs no more. Gives the rewriter's jobs that it could not go on without. */
async function runItem(ledger: Ledger, engine: Engine, { item, arms }: Wanted, onTrial: () => void): Promise<string[]> {
  const state = itemState(ledger, item);
  const sent = new Map<string, Promise<void>>();
  const jobs: string[] = [];

  async function send(ask: Exclude<Ask, { to: "rewriter" }>): Promise<void> {
    if (ask.to === "program") return void state.awaitedArms.set(ask.id, await ask.call());
    const completion = await engine.complete(ask.request, ask.routing);
    state.replies.set(ask.id, completion);
    if (ask.scoreId && "logprob" in completion && completion.logprob !== undefined)
      state.replies.set(ask.scoreId, completion);
  }

  /** Gives false if it has to wait for the rewriter. */
  async function runTrial(arm: Arm, sample: number): Promise<boolean> {
    for (let due = dueIn(state, arm, sample); due; due = dueIn(state, arm, sample)) {
      if ("trial" in due) {
        state.store(due.trial);
        onTrial();
        break;
      }
      const now = due.asks.filter((ask) => ask.to !== "rewriter");
      if (now.length === 0) {
        jobs.push(...due.asks.map(({ id }) => id));
        return false;
      }
      await Promise.all(now.map((ask) => once(sent, ask.id, () => send(ask))));
    }
    return true;
  }

  // Most arms wait for `cot`, so that they share its question's state. Where that state can be shared at once, `gold`
  // evaluates it in one pass with its reasoning, and `direct`, which shares nothing, fills the batch.
  const startsAtOnce = (arm: Arm) => arm === COT || (engine.forks && (arm === DIRECT || arm === GOLD_REASONING));
  const runSample = (sample: number) => {
    const started = new Map<Arm, Promise<boolean>>();
    const run = (arm: Arm): Promise<boolean> =>
      once(started, arm, async () => {
        if (!startsAtOnce(arm)) await run(COT);
        const needs = await Promise.all(needsOf(ledger.plan, arm).map(run));
        return needs.every(Boolean) && (!arms().includes(arm) || runTrial(arm, sample));
      });
    return arms().map(run);
  };
  await Promise.all(samplesOf(ledger.plan).flatMap(runSample));
  return jobs;
}

/** Keeps as many items under way as the engine can use. Gives the rewriter's jobs that some of them wait for. */
export function runLoop(ledger: Ledger, engine: Engine, policy: Policy, onTrial = () => {}): Promise<string[]> {
  const jobs: string[] = [];
  let [underWay, failed] = [0, false];
  return new Promise((resolve, reject) => {
    async function run(wanted: Wanted): Promise<void> {
      underWay++;
      const waitsFor = await runItem(ledger, engine, wanted, onTrial);
      underWay--;
      jobs.push(...waitsFor);
      if (waitsFor.length === 0) policy.ended(wanted);
      schedule();
    }
    function schedule(): void {
      while (!failed && underWay < engine.capacity) {
        const wanted = policy.next();
        if (!wanted) break;
        run(wanted).catch((error) => {
          failed = true;
          reject(error);
        });
      }
      if (underWay === 0) resolve(jobs);
    }
    schedule();
  });
}
