import { paced } from "../base/pace.js";
import type { Arm } from "../design/arms.js";
import type { Engine } from "../engines/engine.js";
import type { CellId } from "../store/trial.js";
import type { TrialLog } from "../store/trial-log.js";
import type { Item } from "../tasks/item.js";
import { type CellContext, ItemRunner } from "./cell-item.js";
import type { Whole } from "./folder/sharding.js";
import type { Design } from "./plan.js";
import { RepeatSample } from "./repeat-sample.js";
import { keepBusy } from "./with-engine.js";

export interface CellPlan {
  id: CellId;
  design: Design;
  items: Item[];
  arms: Arm[];
  /** Chosen arms that need gold reasoning, which the task lacks. */
  notApplicable: string[];
  /** Chains of reasoning for each item. Default 1. */
  samples?: number;
  probabilities?: boolean;
  /** Set if `items` are a shard's share. */
  whole?: Whole;
}

/** Runs the trials of one model, task and number of shots that the log lacks. */
export class CellRunner {
  readonly plan: CellPlan;
  readonly #cell: CellContext;
  /** The items with work left, and how many trials each. */
  readonly #unfinished = new Map<Item, number>();

  private constructor(cell: CellContext) {
    this.plan = cell.plan;
    this.#cell = cell;
  }

  /** Finds the work that is left, and refuses stored trials that this run would not have made. */
  static async open(plan: CellPlan, engine: Engine, log: TrialLog, signal?: AbortSignal): Promise<CellRunner> {
    const cell = { plan, engine, log, repeats: new RepeatSample(plan, log, engine.exact) };
    for await (const item of paced(plan.items, signal)) cell.repeats.check(item);
    const runner = new CellRunner(cell);
    for await (const item of paced(plan.items, signal)) {
      const trials = ItemRunner.forSamples(cell, item).flatMap((runner) => runner.due(plan.arms)).length;
      if (trials > 0) runner.#unfinished.set(item, trials);
    }
    return runner;
  }

  get trialsLeft(): number {
    let count = 0;
    for (const trials of this.#unfinished.values()) count += trials;
    return count;
  }

  get samplesRepeat(): boolean {
    return this.#cell.repeats.sampling;
  }

  /** Keeps as many items under way as the engine can use. `toRewrite` is as in `ItemRunner`. */
  async run(onTrial: () => void, toRewrite?: Set<string>): Promise<void> {
    await keepBusy(this.#cell.engine, this.#unfinished.keys(), async (item) => {
      const runners = ItemRunner.forSamples(this.#cell, item);
      await Promise.all(runners.map((runner) => runner.run(() => this.plan.arms, onTrial, toRewrite)));
      this.#cell.repeats.check(item);
    });
  }
}
