import { randomFor } from "../base/random.js";
import { CONTROL, REPEAT } from "../design/arms.js";
import { chainOf } from "../store/trial.js";
import type { TrialLog } from "../store/trial-log.js";
import type { Item } from "../tasks/item.js";
import type { CellPlan } from "./cell.js";

const FIRST_ITEMS = 8;
const SHARE_OF_THE_REST = 1 / 16;

export const alwaysRepeated = (items: Item[]) => items.slice(0, FIRST_ITEMS).map(({ id }) => id);

/** An item's own random number, from 0 up to 1. `--until-settled` takes the lowest first, so it starts in the sample. */
export const lotOf = (seed: number, task: string, item: string) =>
  randomFor(seed, task, item, "order").below(2 ** 32) / 2 ** 32;

/** The items that `repeat` runs on. An exact engine needs only a sample of them, until a reply proves it otherwise. */
export class RepeatSample {
  readonly #plan: CellPlan;
  readonly #log: TrialLog;
  readonly #first: string[];
  #sampling: boolean;

  constructor(plan: CellPlan, log: TrialLog, exact = false) {
    this.#plan = plan;
    this.#log = log;
    this.#first = plan.whole?.alwaysRepeated ?? alwaysRepeated(plan.items);
    this.#sampling = exact;
  }

  /** False once it runs on all. */
  get sampling(): boolean {
    return this.#sampling;
  }

  has(item: Item): boolean {
    const { seed, task } = this.#plan.design;
    return !this.#sampling || this.#first.includes(item.id) || lotOf(seed, task.name, item.id) < SHARE_OF_THE_REST;
  }

  /** Ends the sampling if the item's two stored replies differ at all, even with one answer. */
  check(item: Item): void {
    for (let sample = 0; sample < (this.#plan.samples ?? 1) && this.#sampling; sample++)
      this.#checkChain(chainOf({ item: item.id, sample }));
  }

  #checkChain(chain: string): void {
    const again = this.#log.get(this.#plan.id, chain, REPEAT.name);
    if (!again || !("reply" in again)) return;
    const first = this.#log.get(this.#plan.id, chain, CONTROL.name);
    if (first && "reply" in first && (first.reply !== again.reply || first.status !== again.status))
      this.#sampling = false;
  }
}
