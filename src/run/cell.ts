import { paced } from "../base/pace.js";
import { type Arm, COT, DIRECT, GOLD_REASONING, needsOwnReasoning } from "../design/arms.js";
import type { Engine } from "../engines/engine.js";
import type { CellId, StoredTrial } from "../store/trial.js";
import type { TrialLog } from "../store/trial-log.js";
import { askedOf } from "../tasks/asked.js";
import type { Item } from "../tasks/item.js";
import { anticipate } from "./anticipate.js";
import type { Whole } from "./folder/sharding.js";
import { type CotResult, type Design, ownReasoningIn, planTrial } from "./plan.js";
import { recordOf, StoredItem } from "./resume.js";
import { keepBusy } from "./with-engine.js";

export interface CellPlan {
  id: CellId;
  design: Design;
  items: Item[];
  arms: Arm[];
  /** Chosen arms that need gold reasoning, which the task lacks. */
  notApplicable: string[];
  /** Set if `items` are a shard's share. */
  whole?: Whole;
}

const isCot = (arm: Arm) => arm === COT;

/** Runs the trials of one model, task and number of shots that the log lacks. */
export class CellRunner {
  readonly plan: CellPlan;
  readonly #engine: Engine;
  readonly #log: TrialLog;
  /** The items with work left, and how many trials each. */
  readonly #unfinished = new Map<Item, number>();

  private constructor(plan: CellPlan, engine: Engine, log: TrialLog) {
    this.plan = plan;
    this.#engine = engine;
    this.#log = log;
  }

  /** Finds the work that is left, and refuses stored trials that this run would not have made. */
  static async open(plan: CellPlan, engine: Engine, log: TrialLog, signal?: AbortSignal): Promise<CellRunner> {
    const cell = new CellRunner(plan, engine, log);
    for await (const item of paced(plan.items, signal)) {
      const stored = cell.#stored(item);
      const due = plan.arms.filter((arm) => stored.lacks(arm));
      // A new cot reply brings with it the arms that were skipped for want of one.
      const trials = plan.arms.filter((arm) => due.includes(arm) || (due.some(isCot) && needsOwnReasoning(arm))).length;
      if (trials > 0) cell.#unfinished.set(item, trials);
    }
    return cell;
  }

  get trialsLeft(): number {
    let count = 0;
    for (const trials of this.#unfinished.values()) count += trials;
    return count;
  }

  /**
   * Keeps as many items under way as the engine can use, and writes each trial as it ends. A trial that needs sentences
   * rewritten adds them to `toRewrite` and waits for a later pass; without that set, it fails.
   */
  async run(onTrial: () => void, toRewrite?: Set<string>): Promise<void> {
    const { design, arms } = this.plan;
    // Most arms wait for `cot`, so that they share its question's state. Where that state can be copied, `gold` goes
    // first and evaluates it in one pass with its reasoning, and `direct`, which shares nothing, fills the batch.
    const early = this.#engine.forks ? arms.filter((arm) => arm === GOLD_REASONING || arm === DIRECT) : [];
    const later = arms.filter((arm) => !isCot(arm) && !early.includes(arm));
    const untouched = [...this.#unfinished].flatMap(([item, trials]) => (trials === arms.length ? item : []));
    anticipate(this.#engine, design, [...arms.filter(isCot), ...early, ...later], untouched);

    const runArms = (item: Item, some: Arm[]) => {
      const stored = this.#stored(item);
      const due = some.filter((arm) => stored.lacks(arm));
      return Promise.all(
        due.map(async (arm) => {
          const trial = await this.#runTrial(item, arm, stored.cot, toRewrite);
          if (trial) this.#log.append(trial);
          onTrial();
        }),
      );
    };
    await keepBusy(this.#engine, this.#unfinished.keys(), async (item) => {
      await Promise.all([runArms(item, early), runArms(item, arms.filter(isCot)).then(() => runArms(item, later))]);
    });
  }

  #stored(item: Item): StoredItem {
    const { id, design } = this.plan;
    return new StoredItem(design, item, this.#engine.info, (arm) => this.#log.get(id, item.id, arm.name));
  }

  async #runTrial(item: Item, arm: Arm, cot?: CotResult, toRewrite?: Set<string>): Promise<StoredTrial | undefined> {
    const { id, design } = this.plan;
    const planned = planTrial(design, item, arm, cot);
    const trial = {
      ...id,
      item: item.id,
      arm: arm.name,
      ...askedOf(item),
      answerFormat: design.task.format.name,
      gold: item.answer,
    };
    if ("skip" in planned) return { ...trial, status: "skipped", reason: planned.skip, prompt: null };
    if ("toRewrite" in planned) {
      for (const sentence of planned.toRewrite) toRewrite?.add(sentence);
      return toRewrite ? undefined : { ...trial, status: "failed", reason: "the rewriter failed", prompt: null };
    }

    const { request, routing, hint, thinking } = planned;
    const completion = await this.#engine.complete(request, routing);
    const asked = { hint, ...recordOf(planned, this.#engine.info) };
    if (!("reply" in completion)) {
      const context = completion.status === "skipped" ? this.#engine.info.context : undefined;
      return { ...trial, ...completion, context, ...asked };
    }
    const replied = { ...trial, ...completion, thinking };
    if (!isCot(arm)) return { ...replied, ...asked };
    const { whole, containsAnswer } = ownReasoningIn(design, item, replied);
    return { ...replied, ownReasoning: { whole, containsAnswer }, ...asked };
  }
}
