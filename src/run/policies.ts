import { dissolveLoneCluster, factsOf, observe } from "../analysis/observations.js";
import { type StrictRule, strictRule } from "../analysis/options.js";
import { SequentialTest, settlingOrder } from "../analysis/settling/settlement.js";
import type { EdgeProgress } from "../base/events.js";
import { paced } from "../base/pace.js";
import type { Arm } from "../design/arms.js";
import { type ConditionPlan, trialsDue } from "../design/planner.js";
import type { Settling } from "../store/manifest.js";
import { askedOf, type Item } from "../tasks/item.js";
import { itemState, type Ledger, type Policy, type Wanted } from "./loop.js";
import { shuffleKey } from "./repeat-sample.js";
import { type Settings, stopsWhenSettled } from "./spec/spec.js";

/** The fewest items that can show an edge present beyond the noise, at the default margin and alpha. */
const FIRST_ITEMS = 16;
/** Items are begun up to where the last edge should stop, but within these multiples of those looked at. */
const LEAST_AHEAD = 1.125;
const MOST_AHEAD = 1.5;

export type SettlingRule = Pick<Settling, "margin" | "alpha" | "precision">;

/** `recorded` is the folder's spec, which remembers a margin and alpha. */
export const settlingRule = (spec: Settings, recorded: Partial<StrictRule>): SettlingRule | undefined =>
  stopsWhenSettled(spec) ? { ...strictRule(recorded), precision: spec.precision } : undefined;

export function settlingOf({ design, items, arms }: ConditionPlan, rule: SettlingRule): Settling {
  const facts = new Map(
    items.map((item) => [item.id, factsOf({ item: item.id, gold: item.answer, ...askedOf(item) })]),
  );
  dissolveLoneCluster(facts);
  return {
    ...rule,
    arms: arms.map(({ name }) => name),
    order: settlingOrder(facts, (item) => shuffleKey(design.seed, design.task.name, item)),
  };
}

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
  /** The looks so far took `repeat` to change nothing where it was not run, and a reply has shown otherwise. */
  #isVoid = false;
  #edges: EdgeProgress[] | undefined;

  private constructor(ledger: Ledger, settling: Settling) {
    this.#ledger = ledger;
    this.#test = new SequentialTest(settling, ledger.plan.arms);
    const byId = new Map(ledger.plan.items.map((item) => [item.id, item]));
    this.#items = this.#test.order.flatMap((id) => byId.get(id) ?? []);
    this.#horizon = this.#itemsToBegin();
  }

  /** Takes the looks that the log has the trials for. */
  static async open(ledger: Ledger, settling: Settling, signal?: AbortSignal): Promise<Policy> {
    const policy = new UntilSettled(ledger, settling);
    for await (const item of paced(policy.#items, signal)) {
      if (policy.#test.isOver || trialsDue(itemState(ledger, item), policy.#needed()) > 0) break;
      policy.#next++;
      policy.ended({ item });
      if (policy.#isVoid) return UntilSettled.open(ledger, settling, signal);
    }
    return policy;
  }

  #needed = (): Arm[] => this.#ledger.plan.arms.filter(({ name }) => this.#test.needed.includes(name));

  get trialsLeft(): number {
    return this.#test.needed.length * (this.#items.length - this.#test.items);
  }

  get edges(): EdgeProgress[] {
    const { edges, items } = this.#test;
    this.#edges ??= edges.map(({ edge, size, stop }) => ({
      edge,
      items: stop?.items ?? items,
      interval: size?.interval ?? [-1, 1],
      settled: stop?.reason,
    }));
    return this.#edges;
  }

  get #nextLook(): number {
    return this.#test.items + this.#test.next.flat().length;
  }

  /** It moves no result, only how much is run past a stop. */
  #itemsToBegin(): number {
    const { items, edges } = this.#test;
    const growth = Math.max(...edges.map((edge) => (edge.stop ? 0 : edge.growthNeeded)));
    const expected = items === 0 ? FIRST_ITEMS : items * Math.max(LEAST_AHEAD, growth);
    return Math.max(this.#nextLook, Math.min(expected, items * MOST_AHEAD + FIRST_ITEMS, this.#items.length));
  }

  next(): Wanted | undefined {
    if (this.#isVoid || this.#test.isOver || this.#next >= this.#horizon) return undefined;
    return { item: this.#items[this.#next++] as Item, arms: this.#needed };
  }

  /** Takes every look whose items have all ended. */
  ended({ item }: Pick<Wanted, "item">): void {
    const { plan, log, repeats } = this.#ledger;
    this.#ended.add(item);
    while (!this.#test.isOver && !this.#isVoid) {
      const items = this.#items.slice(this.#test.items, this.#nextLook);
      if (!items.every((one) => this.#ended.has(one))) return;
      const { sampling } = repeats;
      // Only here, so that a difference on an item past the last stop changes nothing.
      for (const one of items) repeats.check(one);
      this.#isVoid = repeats.sampling !== sampling;
      const observations = new Map(
        this.#test.needed.map((arm) => {
          const trials = items.flatMap(({ id }) => log.get(plan.id, { item: id }, arm) ?? []);
          return [arm, new Map(trials.map((trial) => [trial.item, observe(trial)]))];
        }),
      );
      this.#test.look((arm, id) => observations.get(arm)?.get(id));
      for (const one of items) this.#ended.delete(one);
      this.#edges = undefined;
      this.#horizon = this.#itemsToBegin();
    }
  }
}
