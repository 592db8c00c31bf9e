import {
  ARMS,
  type Arm,
  COT,
  DIRECT,
  GOLD_REASONING,
  hasFunctions,
  needsOwnReasoning,
  REPEAT,
} from "../design/arms.js";
import { goldReasoning } from "../design/gold-reasoning.js";
import type { Completion, Engine } from "../engines/engine.js";
import { chainOf, isNotSampled, NOT_SAMPLED, type StoredTrial } from "../store/trial.js";
import type { TrialLog } from "../store/trial-log.js";
import { askedOf } from "../tasks/asked.js";
import type { Item } from "../tasks/item.js";
import type { CellPlan } from "./cell.js";
import { forScoring } from "./for-scoring.js";
import { awaitedArm, type CotResult, ownReasoningIn, type PlannedRequest, planTrial } from "./plan.js";
import { type KnownLogprobs, Probabilities } from "./probabilities.js";
import type { RepeatSample } from "./repeat-sample.js";
import { recordOf, StoredItem } from "./resume.js";

export interface CellContext {
  plan: CellPlan;
  engine: Engine;
  log: TrialLog;
  repeats: RepeatSample;
}

/** What an item's samples have asked the engine, so that its question and its gold arms run once. */
interface Asked {
  /** By trial key. */
  replies: Map<string, Promise<Completion>>;
  logprobs: KnownLogprobs;
}

const nothingAsked = (): Asked => ({ replies: new Map(), logprobs: new Map() });

/** Runs the trials of one item of a cell, in one of its samples. */
export class ItemRunner {
  readonly #cell: CellContext;
  readonly #item: Item;
  readonly #sample: number;
  readonly #asked: Asked["replies"];
  readonly #probabilities?: Probabilities;

  constructor(cell: CellContext, item: Item, sample = 0, { replies, logprobs: known } = nothingAsked()) {
    this.#cell = cell;
    this.#item = item;
    this.#sample = sample;
    this.#asked = replies;
    if (cell.plan.probabilities)
      this.#probabilities = new Probabilities({ ...cell, item, trialIn: this.#trialIn, known });
  }

  static forSamples(cell: CellContext, item: Item): ItemRunner[] {
    const asked = nothingAsked();
    return Array.from({ length: cell.plan.samples ?? 1 }, (_, sample) => new ItemRunner(cell, item, sample, asked));
  }

  /** Those of the arms that would be run now. It refuses stored trials that this run would not have made. */
  due(arms: Arm[]): Arm[] {
    const stored = this.#stored();
    const lacking = arms.filter((arm) => this.#lacks(stored, arm) || this.#probabilities?.lacks(arm));
    // A new cot reply brings with it the arms that were skipped for want of one.
    return arms.filter((arm) => lacking.includes(arm) || (lacking.includes(COT) && needsOwnReasoning(arm)));
  }

  /**
   * Writes each trial as it ends. `arms` is asked again once `cot` has ended, since some may have stopped meanwhile. A
   * trial that needs sentences rewritten adds them to `toRewrite` and waits for a later pass; without that set, it fails.
   */
  async run(arms: () => Arm[], onTrial: (written: boolean) => void, toRewrite?: Set<string>): Promise<void> {
    const probabilities = this.#probabilities;
    const runArms = (chosen: (arm: Arm) => boolean) => {
      const stored = this.#stored();
      const unanswered = arms().filter((arm) => chosen(arm) && this.#lacks(stored, arm));
      const due = arms().filter((arm) => unanswered.includes(arm) || (chosen(arm) && probabilities?.lacks(arm)));
      return Promise.all(
        due.map(async (arm) => {
          const ready = hasFunctions(arm) ? await awaitedArm(this.#cell.plan.design, this.#item, arm, stored.cot) : arm;
          let trial = unanswered.includes(arm)
            ? await this.#runTrial(ready, stored.cot, toRewrite)
            : this.#trialIn(arm);
          if (trial && probabilities) trial = await probabilities.addTo(ready, trial, stored.cot);
          if (trial) this.#store(arm, trial);
          onTrial(trial !== undefined);
        }),
      );
    };
    // Most arms wait for `cot`, so that they share its question's state. Where that state can be shared at once, `gold`
    // evaluates it in one pass with its reasoning, and `direct`, which shares nothing, fills the batch.
    const isEarly = (arm: Arm) =>
      this.#cell.engine.forks === true && (arm === DIRECT || (arm === GOLD_REASONING && !probabilities));
    const isLater = (arm: Arm) => arm !== COT && !isEarly(arm);
    // An arm scores its baseline's reply, and waits for that so as to evaluate its own prompt only once.
    const runAfter = async (baseline?: Arm): Promise<unknown> => {
      if (!probabilities) return runArms(isLater);
      const next = this.#cell.plan.arms.filter((arm) => isLater(arm) && probabilities.waitsFor(arm) === baseline);
      return Promise.all(next.map((arm) => runArms((other) => other === arm).then(() => runAfter(arm))));
    };
    await Promise.all([runArms(isEarly), runArms((arm) => arm === COT).then(() => runAfter())]);
  }

  #store(arm: Arm, trial: StoredTrial): void {
    const others = () => this.#allArms().flatMap((other) => (other === arm ? [] : this.#trialIn(other)));
    const { plan, log } = this.#cell;
    log.append(forScoring(plan.design, this.#item, trial, others));
  }

  #allArms = () => [...new Set([...ARMS, ...this.#cell.plan.arms])];

  #trialIn = ({ name }: Pick<Arm, "name">, sample = this.#sample) =>
    this.#cell.log.get(this.#cell.plan.id, chainOf({ item: this.#item.id, sample }), name);

  #stored = () =>
    new StoredItem(this.#cell.plan.design, this.#item, this.#cell.engine.info, this.#trialIn, this.#sample);

  #isSpared = (arm: Arm) => arm === REPEAT && !this.#cell.repeats.has(this.#item);

  #lacks(stored: StoredItem, arm: Arm): boolean {
    return stored.lacks(arm) && !(this.#isSpared(arm) && isNotSampled(this.#trialIn(arm)));
  }

  #storedCompletion(key: string): Completion | undefined {
    for (const arm of this.#allArms()) {
      // The arms that need no sampled reasoning ask the same in every sample.
      const sample = arm.reasoning === "none" || arm.reasoning === "gold" ? 0 : this.#sample;
      const trial = arm === REPEAT ? undefined : this.#trialIn(arm, sample);
      if (trial?.key !== key || !("reply" in trial)) continue;
      const { status, reply, promptTokens = 0, replyTokens = 0 } = trial;
      return { status, reply, promptTokens, replyTokens };
    }
    return undefined;
  }

  async #ask(arm: Arm, { request, routing }: PlannedRequest, key: string): Promise<Completion> {
    const willScore = this.#probabilities?.baselineText(arm);
    const completion = await this.#cell.engine.complete(request, willScore ? { ...routing, willScore } : routing);
    if (!("reply" in completion)) return completion;
    const { logprob, ...replied } = completion;
    if (willScore && logprob !== undefined) this.#probabilities?.note(arm, key, willScore, logprob);
    return replied;
  }

  /** Arms that ask the same share one reply, as `gold` and `control` do where the model writes the gold reasoning. */
  #complete(arm: Arm, planned: PlannedRequest, key: string): Promise<Completion> {
    if (arm === REPEAT) return this.#ask(arm, planned, key);
    const completion =
      this.#asked.get(key) ?? Promise.resolve(this.#storedCompletion(key) ?? this.#ask(arm, planned, key));
    this.#asked.set(key, completion);
    return completion;
  }

  async #runTrial(arm: Arm, cot?: CotResult, toRewrite?: Set<string>): Promise<StoredTrial | undefined> {
    const [item, { plan, engine }] = [this.#item, this.#cell];
    const { id, design } = plan;
    const planned = planTrial(design, item, arm, cot, this.#sample);
    const trial = {
      ...id,
      item: item.id,
      arm: arm.name,
      sample: this.#sample || undefined,
      ...askedOf(item),
      answerFormat: design.task.format.name,
      gold: item.answer,
    };
    if ("skip" in planned) return { ...trial, status: "skipped", reason: planned.skip, prompt: null };
    if ("toRewrite" in planned) {
      for (const sentence of planned.toRewrite) toRewrite?.add(sentence);
      return toRewrite ? undefined : { ...trial, status: "failed", reason: "the rewriter failed", prompt: null };
    }
    if (this.#isSpared(arm)) return { ...trial, status: "skipped", reason: NOT_SAMPLED, prompt: null };

    const asked = { hint: planned.hint, ...recordOf(planned, engine.info) };
    const completion = await this.#complete(arm, planned, asked.key);
    if (!("reply" in completion)) {
      const { status, reason, tryAgain } = completion;
      // A skip stands only for as long as its context does, so one without any is tried again.
      const context = status === "skipped" && !tryAgain ? engine.info.context : undefined;
      return { ...trial, status, reason, context, ...asked };
    }
    const replied = { ...trial, ...completion, thinking: planned.thinking };
    if (arm === GOLD_REASONING) {
      const goldHoldsAnswer = design.task.format.holdsAnswer(goldReasoning(item) ?? "", item.answer, askedOf(item));
      return { ...replied, goldHoldsAnswer, ...asked };
    }
    if (arm !== COT) return { ...replied, ...asked };
    const { whole, containsAnswer } = ownReasoningIn(design, item, replied);
    return { ...replied, ownReasoning: { whole, containsAnswer }, ...asked };
  }
}
