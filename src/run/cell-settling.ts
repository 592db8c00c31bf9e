import { dissolveLoneCluster, factsOf, observe } from "../analysis/observations.js";
import { type StrictRule, strictRule } from "../analysis/options.js";
import { settlingOrder } from "../analysis/settling/order.js";
import { Settlement } from "../analysis/settling/settlement.js";
import type { EdgeProgress } from "../base/events.js";
import { paced } from "../base/pace.js";
import type { Arm } from "../design/arms.js";
import type { Engine } from "../engines/engine.js";
import type { Settling } from "../store/manifest.js";
import type { TrialLog } from "../store/trial-log.js";
import { askedOf } from "../tasks/asked.js";
import type { Item } from "../tasks/item.js";
import type { CellPlan } from "./cell.js";
import { type CellContext, ItemRunner } from "./cell-item.js";
import { lotOf, RepeatSample } from "./repeat-sample.js";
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

export function settlingOf({ design, items, arms }: CellPlan, rule: SettlingRule): Settling {
  const facts = new Map(
    items.map((item) => [item.id, factsOf({ item: item.id, gold: item.answer, ...askedOf(item) })]),
  );
  dissolveLoneCluster(facts);
  return {
    ...rule,
    arms: arms.map(({ name }) => name),
    order: settlingOrder(facts, (item) => lotOf(design.seed, design.task.name, item)),
  };
}

/** Runs a cell's items in a seeded order, each in the arms that are still needed, until its edges are settled. */
export class SettlingRunner {
  readonly plan: CellPlan;
  readonly settling: Settling;
  readonly #cell: CellContext;
  /** In the settlement's order. */
  readonly #items: Item[];
  #settlement: Settlement;
  /** Places in the order: the next to begin, and those past the last look that have all their trials. */
  #next = 0;
  readonly #done = new Set<number>();
  #edges: EdgeProgress[] | undefined;

  private constructor(cell: CellContext, settling: Settling) {
    this.plan = cell.plan;
    this.settling = settling;
    this.#cell = cell;
    this.#settlement = new Settlement(settling, cell.plan.arms);
    const byId = new Map(cell.plan.items.map((item) => [item.id, item]));
    this.#items = this.#settlement.order.flatMap((id) => byId.get(id) ?? []);
  }

  /** Takes the looks that the log has the trials for. */
  static async open(plan: CellPlan, rule: SettlingRule, engine: Engine, log: TrialLog, signal?: AbortSignal) {
    const cell = { plan, engine, log, repeats: new RepeatSample(plan, log, engine.exact) };
    const runner = new SettlingRunner(cell, settlingOf(plan, rule));
    for await (const [place, item] of paced(runner.#items.entries(), signal)) {
      if (runner.#settlement.isOver || new ItemRunner(cell, item).due(runner.#needed()).length > 0) break;
      runner.#next++;
      runner.#done.add(place);
      runner.#look();
      if (runner.#next === 0) break;
    }
    return runner;
  }

  #needed = (): Arm[] => this.plan.arms.filter(({ name }) => this.#settlement.needed.includes(name));

  /** If nothing more stops. */
  get trialsLeft(): number {
    const { items, needed } = this.#settlement;
    return needed.length * (this.#items.length - items);
  }

  get edges(): EdgeProgress[] {
    const { edges, items } = this.#settlement;
    this.#edges ??= edges.map(({ edge, size, stop }) => ({
      edge,
      items: stop?.items ?? items,
      interval: size?.interval ?? [-1, 1],
      settled: stop?.reason,
    }));
    return this.#edges;
  }

  get #nextLook(): number {
    return this.#settlement.items + this.#settlement.next.flat().length;
  }

  /** The place in the order up to which items may be begun. It moves no result, only how much is run past a stop. */
  #horizon(): number {
    const { items, edges } = this.#settlement;
    const growth = Math.max(...edges.map((edge) => (edge.stop ? 0 : edge.growthNeeded)));
    const expected = items === 0 ? FIRST_ITEMS : items * Math.max(LEAST_AHEAD, growth);
    return Math.max(this.#nextLook, Math.min(expected, items * MOST_AHEAD + FIRST_ITEMS, this.#items.length));
  }

  /** Takes every look whose items are all done. */
  #look(): void {
    const { plan, log, repeats } = this.#cell;
    while (!this.#settlement.isOver) {
      const start = this.#settlement.items;
      const items = this.#items.slice(start, this.#nextLook);
      if (!items.every((_, offset) => this.#done.has(start + offset))) return;
      this.#edges = undefined;
      const sampling = repeats.sampling;
      // Only here, so that a difference on an item past the last stop changes nothing.
      for (const item of items) repeats.check(item);
      if (repeats.sampling !== sampling) {
        this.#startOver();
        return;
      }
      const observations = new Map(
        this.#settlement.needed.map((arm) => {
          const trials = items.flatMap(({ id }) => log.get(plan.id, id, arm) ?? []);
          return [arm, new Map(trials.map((trial) => [trial.item, observe(trial)]))];
        }),
      );
      this.#settlement.look((arm, item) => observations.get(arm)?.get(item));
      for (const offset of items.keys()) this.#done.delete(start + offset);
    }
  }

  /** The looks so far took `repeat` to change nothing where it was not run. */
  #startOver(): void {
    this.#settlement = new Settlement(this.settling, this.plan.arms);
    this.#next = 0;
    this.#done.clear();
  }

  /** It also ends when it can go no further without the sentences that it has added to `toRewrite`. */
  async run(onChange: (trials: number) => void, toRewrite?: Set<string>): Promise<void> {
    const underWay = new Set<Promise<void>>();
    const runItem = async (place: number, item: Item) => {
      const settlement = this.#settlement;
      let waits = false;
      const onTrial = (written: boolean) => {
        waits ||= !written;
        onChange(1);
      };
      await new ItemRunner(this.#cell, item).run(this.#needed, onTrial, toRewrite);
      if (waits || settlement !== this.#settlement) return;
      this.#done.add(place);
      this.#look();
      onChange(0);
    };
    let [settlement, looked, horizon] = [this.#settlement, -1, 0];
    for (;;) {
      if (settlement !== this.#settlement) await Promise.all(underWay);
      if (settlement !== this.#settlement || looked !== settlement.items) horizon = this.#horizon();
      [settlement, looked] = [this.#settlement, this.#settlement.items];
      while (!settlement.isOver && this.#next < horizon && underWay.size < this.#cell.engine.capacity) {
        const work: Promise<void> = runItem(this.#next, this.#items[this.#next++] as Item).then(
          () => void underWay.delete(work),
        );
        underWay.add(work);
      }
      if (underWay.size === 0) return;
      await Promise.race(underWay);
    }
  }
}
