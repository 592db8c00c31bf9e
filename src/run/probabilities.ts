import { type Arm, CONTROL, EARLY_ARMS, hasFunctions, holdsReasoningFixed, REPEAT } from "../design/arms.js";
import type { Engine } from "../engines/engine.js";
import type { RepliedTrial, StoredTrial } from "../store/trial.js";
import { stepsOf } from "../tasks/corruption/steps.js";
import { type AnswerFormat, answerOf, sameAnswer } from "../tasks/formats/format.js";
import type { Item } from "../tasks/item.js";
import type { CellPlan } from "./cell.js";
import { type CotResult, ownReasoningIn, planTrial } from "./plan.js";
import { recordOf } from "./resume.js";

const WORD_OR_MARK = /[\p{L}\p{N}]+(?:[.,]\d+)*|\S/gu;

/** A reply up to the end of its answer: without the last words that the answer can be read without. */
export function throughAnswer(format: AnswerFormat, trial: RepliedTrial): string | undefined {
  const answerIn = (end?: number) => answerOf(format, { ...trial, reply: trial.reply.slice(0, end) });
  const answer = trial.status === "complete" ? answerIn() : null;
  if (answer === null) return undefined;
  const ends = [...trial.reply.matchAll(WORD_OR_MARK)].map(({ 0: word, index }) => index + word.length);
  const tooShort = ends.findLastIndex((end) => !sameAnswer(answerIn(end), answer, format.equal));
  return trial.reply.slice(0, ends[tooShort + 1]);
}

/** The log-probabilities of an item's samples, by prompt and text, so that none is asked for twice. A text says why there is none. */
export type KnownLogprobs = Map<string, Promise<number | string>>;

interface Chain {
  plan: CellPlan;
  engine: Engine;
  item: Item;
  trialIn(arm: Pick<Arm, "name">): StoredTrial | undefined;
  known: KnownLogprobs;
}

const placeOf = (arm: Arm, key: string, text: string) => JSON.stringify([arm === REPEAT, key, text]);

/** Adds the figures of `--probabilities` to the trials of one item and sample. */
export class Probabilities {
  readonly #chain: Chain;
  /** By reply. */
  readonly #texts = new Map<string, string | undefined>();

  constructor(chain: Chain) {
    this.#chain = chain;
  }

  /** The arm of this run whose reply it needs. */
  waitsFor(arm: Arm): Arm | undefined {
    if (!holdsReasoningFixed(arm)) return undefined;
    return this.#chain.plan.arms.find((other) => other.name === arm.baseline && holdsReasoningFixed(other));
  }

  baselineText(arm: Arm): string | undefined {
    return holdsReasoningFixed(arm) ? this.#textOf(this.#baselineOf(arm)) : undefined;
  }

  /** Keeps a figure that came with a reply. */
  note(arm: Arm, key: string, text: string, logprob: number): void {
    this.#chain.known.set(placeOf(arm, key, text), Promise.resolve(logprob));
  }

  lacks(arm: Arm): boolean {
    const trial = this.#chain.trialIn(arm);
    if (!trial || !("reply" in trial) || !holdsReasoningFixed(arm)) return false;
    const { text, ownText, steps } = this.#wanted(arm, trial);
    const lacksOwn = ownText !== undefined && ownText !== trial.ownText;
    return text !== trial.scoredText || lacksOwn || (steps && !trial.stepLogprobs);
  }

  /** A figure that cannot be had never costs the trial its reply. The next run asks again. */
  async addTo(arm: Arm, trial: StoredTrial, cot: CotResult | undefined): Promise<StoredTrial> {
    if (!("reply" in trial) || !holdsReasoningFixed(arm)) return trial;
    const { text, ownText, steps } = this.#wanted(arm, trial);
    let notScored: string | undefined;
    const logprobOf = async (given: Arm, scored: string | undefined) => {
      const found = scored === undefined ? undefined : await this.#score(given, scored, cot, trial.prompt);
      if (typeof found !== "string") return found;
      notScored = found;
      return undefined;
    };
    const [logprob, ownLogprob, ...before] = await Promise.all([
      text === trial.scoredText ? trial.logprob : logprobOf(arm, text),
      logprobOf(arm, ownText),
      ...(steps && cot ? this.#stepArms(cot).map((cut) => logprobOf(cut, text)) : []),
    ]);
    const stepLogprobs = [...before, logprob].filter((found) => found !== undefined);
    return {
      ...trial,
      scoredText: logprob === undefined ? undefined : text,
      logprob,
      ...(ownLogprob !== undefined && { ownText, ownLogprob }),
      stepLogprobs: steps && !notScored ? stepLogprobs : undefined,
      notScored,
    };
  }

  #baselineOf = ({ baseline }: Arm) => (baseline === undefined ? undefined : this.#chain.trialIn({ name: baseline }));

  #wanted(arm: Arm, trial: RepliedTrial) {
    const { arms } = this.#chain.plan;
    const baseline = this.#baselineOf(arm);
    const text = this.#textOf(baseline ?? trial);
    const isBaseline = arms.some((other) => other.baseline === arm.name);
    return {
      text,
      ownText: baseline && isBaseline ? this.#textOf(trial) : undefined,
      steps: arm === CONTROL && text !== undefined && arms.some((other) => EARLY_ARMS.includes(other)),
    };
  }

  #textOf(trial: StoredTrial | undefined): string | undefined {
    if (trial?.status !== "complete") return undefined;
    if (!this.#texts.has(trial.reply))
      this.#texts.set(trial.reply, throughAnswer(this.#chain.plan.design.task.format, trial));
    return this.#texts.get(trial.reply);
  }

  /** `control` with none of its steps, then one, and so on to all but the last. */
  #stepArms(cot: CotResult): Arm[] {
    const steps = stepsOf(cot.handed ?? ownReasoningIn(this.#chain.plan.design, this.#chain.item, cot).text);
    return steps.map((_, count) => ({ ...CONTROL, edit: (count + 0.5) / steps.length }));
  }

  async #score(arm: Arm, text: string, cot: CotResult | undefined, asked: string | null): Promise<number | string> {
    const { plan, engine, item, known } = this.#chain;
    const planned = planTrial(plan.design, item, arm, cot);
    // An asynchronous function may give another text than it did for the trial.
    if (!("request" in planned) || (hasFunctions(arm) && recordOf(planned, engine.info).prompt !== asked))
      return "its prompt could not be built again";
    const place = placeOf(arm, recordOf(planned, engine.info).key, text);
    const logprob =
      known.get(place) ??
      engine.complete({ ...planned.request, score: text }, planned.routing).then((completion) => {
        if (!("reply" in completion)) return completion.reason;
        return Number.isFinite(completion.logprob) ? Number(completion.logprob) : "the engine gave no probability";
      });
    known.set(place, logprob);
    return logprob;
  }
}
