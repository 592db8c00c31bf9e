import type { Observed } from "../analysis/effects/pairs.js";
import { type ArmRole, dissolveLoneCluster, factsOf, type Observation, observe } from "../analysis/observations.js";
import { type StrictRule, strictRule } from "../analysis/options.js";
import { coreSize, SequentialTest, settlingOrder } from "../analysis/settling/sequential-test.js";
import type { EdgeProgress } from "../base/events.js";
import { paced } from "../base/pace.js";
import type { Arm } from "../design/arms.js";
import { type ConditionPlan, trialsDue } from "../design/planner.js";
import { trialKey } from "../design/trial.js";
import type { Settling } from "../store/manifest.js";
import { askedOf, type Item } from "../tasks/item.js";
import { itemState, type Ledger, type Policy, type Wanted } from "./loop.js";
import { shuffleKey } from "./repeat-sample.js";
import { type Settings, stopsWhenSettled } from "./spec/spec.js";

/** Past the core, items are begun up to where the last edge should stop, but within these multiples of those looked at. */
const LEAST_AHEAD = 1.125;
const MOST_AHEAD = 1.5;

export type SettlingRule = Pick<Settling, "margin" | "alpha" | "precision">;

/** `recorded` is the folder's spec, which remembers a margin and alpha. */
export const settlingRule = (spec: Settings, recorded: Partial<StrictRule>): SettlingRule | undefined =>
  stopsWhenSettled(spec) ? { ...strictRule(recorded), precision: spec.precision } : undefined;

export function settlingOf({ design, items, arms, samples }: ConditionPlan, rule: SettlingRule): Settling {
  const facts = new Map(
    items.map((item) => [item.id, factsOf({ item: item.id, gold: item.answer, ...askedOf(item) })]),
  );
  dissolveLoneCluster(facts);
  return {
    ...rule,
    core: coreSize(rule),
    samples: samples && samples > 1 ? samples : undefined,
    arms: arms.map(({ name }) => name),
    order: settlingOrder(facts, (item) => shuffleKey(design.seed, design.task.name, item)),
  };
}

export const NO_WORK: Policy = { trialsLeft: 0, next: () => undefined, ended() {} };

/** Every item in every arm. */
export async function fixedSize(ledger: Ledger, signal?: AbortSignal): Promise<Policy> {
  const { plan, repeats } = ledger;
  const unfinished: Item[] = [];
  let trialsLeft = 0;
  for await (const item of paced(plan.items, signal)) repeats.check(item);
  for await (const item of paced(plan.items, signal)) {
    const due = trialsDue(itemState(ledger, item), plan.arms);
    if (due > 0) unfinished.push(item);
    trialsLeft += due;
  }
  const queue = unfinished.values();
  return {
    trialsLeft,
    next() {
      const item = queue.next().value;
      return item && { item, arms: () => plan.arms };
    },
    ended: ({ item }) => repeats.check(item),
  };
}

/** The items in a seeded order, each in the arms that are still needed, until the edges are settled. */
export class UntilSettled implements Policy {
  readonly #ledger: Ledger;
  readonly #test: SequentialTest;
  /** In the test's order. */
  readonly #items: Item[];
  /** Items past the last look that have all their trials. */
  readonly #ended = new Set<Item>();
  #next = 0;
  #horizon: number;
  /** No further look can be taken: the engine has proved not to be exact, or an arm is needed that this run lacks. */
  #isStuck = false;
  #edges: EdgeProgress[] | undefined;

  private constructor(ledger: Ledger, settling: Settling, design: readonly ArmRole[]) {
    this.#ledger = ledger;
    settling.exact &&= ledger.repeats.sampling;
    this.#test = new SequentialTest(settling, design);
    const byId = new Map(ledger.plan.items.map((item) => [item.id, item]));
    this.#items = this.#test.order.flatMap((id) => byId.get(id) ?? []);
    this.#horizon = this.#test.upTo;
  }

  /** Takes the looks that the log has the trials for. */
  static async open(ledger: Ledger, rule: Settling, design: readonly ArmRole[], signal?: AbortSignal): Promise<Policy> {
    const [policy, { sampling }] = [new UntilSettled(ledger, rule, design), ledger.repeats];
    for await (const item of paced(policy.#alreadyRun(), signal)) policy.ended({ item });
    return ledger.repeats.sampling === sampling ? policy : UntilSettled.open(ledger, rule, design, signal);
  }

  *#alreadyRun(): Generator<Item> {
    for (let wanted = this.next(); wanted; wanted = this.next()) {
      if (trialsDue(itemState(this.#ledger, wanted.item), wanted.arms()) > 0) {
        this.#next--;
        return;
      }
      yield wanted.item;
    }
  }

  #needed = (): Arm[] => this.#ledger.plan.arms.filter(({ name }) => this.#test.needed.includes(name));

  get trialsLeft(): number {
    return this.#isStuck ? 0 : this.#test.mostTrialsLeft;
  }

  get edges(): EdgeProgress[] {
    this.#edges ??= this.#test.edges.map((running) => ({
      edge: running.edge,
      items: this.#test.itemsOf(running),
      interval: running.main.bets.bounds(this.#test.rule.alpha),
      settled: running.stop?.reason,
    }));
    return this.#edges;
  }

  /** It moves no result, only how much is run past a stop. */
  #itemsToBegin(): number {
    const { from, upTo, growthNeeded } = this.#test;
    const expected = from * Math.min(MOST_AHEAD, Math.max(LEAST_AHEAD, growthNeeded));
    return Math.min(Math.max(upTo, expected), this.#items.length);
  }

  next(): Wanted | undefined {
    if (this.#isStuck || this.#test.isOver || this.#next >= this.#horizon) return undefined;
    return { item: this.#items[this.#next++] as Item, arms: this.#needed };
  }

  /** Takes every look whose items have all ended. */
  ended({ item }: Pick<Wanted, "item">): void {
    const { plan, log, repeats } = this.#ledger;
    const test = this.#test;
    this.#ended.add(item);
    while (!test.isOver && !this.#isStuck && this.#ended.size >= test.upTo - test.from) {
      const { from, upTo } = test;
      const items = this.#items.slice(from, upTo);
      if (!items.every((one) => this.#ended.has(one))) return;
      const { sampling } = repeats;
      // Only here, so that a difference on an item past the last stop changes nothing.
      for (const one of items) repeats.check(one);
      const read = new Map<string, Observation | undefined>();
      const observed: Observed = (arm, chain) => {
        const key = trialKey({ ...plan.id, item: chain.item, sample: chain.sample, arm });
        const trial = read.has(key) ? undefined : log.get(plan.id, chain, arm);
        if (trial) read.set(key, observe(trial));
        return read.get(key);
      };
      this.#isStuck = repeats.sampling !== sampling || !test.look(observed);
      for (const one of items) this.#ended.delete(one);
      // Treatments that were not in the core start from the first item.
      if (test.from < upTo) this.#next = test.from;
      this.#edges = undefined;
      this.#horizon = this.#itemsToBegin();
    }
  }
}
