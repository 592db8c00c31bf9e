import { randomFor } from "../base/random.js";
import { type Arm, CONTROL, REPEAT } from "../design/arms.js";
import { type ConditionPlan, samplesOf } from "../design/planner.js";
import type { TrialLog } from "../store/trial-log.js";
import type { Item } from "../tasks/item.js";

const FIRST_ITEMS = 8;
const SHARE_OF_THE_REST = 1 / 16;

export const alwaysRepeated = (items: Item[]) => items.slice(0, FIRST_ITEMS).map(({ id }) => id);

/** An item's own random number, from 0 up to 1. `--until-settled` takes the lowest first, so it starts in the sample. */
export const shuffleKey = (seed: number, task: string, item: string) =>
  randomFor(seed, task, item, "order").below(2 ** 32) / 2 ** 32;

/** The items that `repeat` runs on. An exact engine needs only a sample of them, until a reply proves it otherwise. */
export class RepeatSample {
  readonly #plan: ConditionPlan;
  readonly #log: TrialLog;
  readonly #first: string[];
  #sampling: boolean;

  constructor(plan: ConditionPlan, log: TrialLog, exact = false) {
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
    return !this.#sampling || this.#first.includes(item.id) || shuffleKey(seed, task.name, item.id) < SHARE_OF_THE_REST;
  }

  /** Ends the sampling if the item's two stored replies differ at all, even with one answer. */
  check(item: Item): void {
    for (const sample of this.#sampling ? samplesOf(this.#plan) : []) {
      const inArm = ({ name }: Arm) => this.#log.get(this.#plan.id, { item: item.id, sample }, name);
      const again = inArm(REPEAT);
      if (!again || !("reply" in again)) continue;
      const first = inArm(CONTROL);
      if (first && "reply" in first && (first.reply !== again.reply || first.status !== again.status))
        this.#sampling = false;
    }
  }
}
