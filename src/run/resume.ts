import { createHash } from "node:crypto";
import { DocotError } from "../base/errors.js";
import { ARMS, type Arm, COT, needsOwnReasoning } from "../design/arms.js";
import { goldReasoning } from "../design/gold-reasoning.js";
import { type EngineInfo, promptText, UNKNOWN_CONTEXT } from "../engines/engine.js";
import type { StoredTrial } from "../store/trial.js";
import { askedOf } from "../tasks/asked.js";
import type { Item } from "../tasks/item.js";
import { NOT_AWAITED } from "./custom-texts.js";
import { type CotResult, type Design, type PlannedRequest, planTrial, reasoningInPrompt } from "./plan.js";

const ANOTHER_FOLDER = "Its trials are kept and can still be reported. Give another --out for the new ones.";
const UNEDITED_ARMS = ARMS.filter((arm) => needsOwnReasoning(arm) && arm.edit === undefined);

/** What a trial records of its request. */
export function recordOf({ request, stopRule: { name, version } }: PlannedRequest, engine: EngineInfo) {
  const stopRule = `${name}@${version}`;
  const asked = JSON.stringify([engine.weightsSha256, engine.numerics, { ...request, stop: stopRule }]);
  return { stopRule, key: createHash("sha256").update(asked).digest("hex"), prompt: promptText(request.prompt) };
}

function askedTheSame(stored: StoredTrial, planned: PlannedRequest, engine: EngineInfo): boolean {
  if (stored.stopRule !== undefined) return stored.key === recordOf(planned, engine).key;
  // The keys of docot 0.1 hash the patterns of its stop rules, which are version 1, and so cannot be made again once
  // a pattern is reworded. The manifest has already vouched for the weights, numerics and token limits.
  return planned.stopRule.version === 1 && stored.prompt === promptText(planned.request.prompt);
}

/** Whether `part` is `whole` with some of it left out. */
function isCutFrom(part: string, whole: string): boolean {
  let found = 0;
  for (let at = 0; at < whole.length; at++) if (whole[at] === part[found]) found++;
  return found === part.length;
}

/** What a run folder holds of one item, and which of it a run can keep. */
export class StoredItem {
  readonly cot: CotResult | undefined;
  readonly #design: Design;
  readonly #item: Item;
  readonly #engine: EngineInfo;
  readonly #trialIn: (arm: Arm) => StoredTrial | undefined;
  readonly #sample: number;

  constructor(
    design: Design,
    item: Item,
    engine: EngineInfo,
    trialIn: (arm: Arm) => StoredTrial | undefined,
    sample = 0,
  ) {
    this.#sample = sample;
    this.#design = design;
    this.#item = item;
    this.#engine = engine;
    this.#trialIn = trialIn;
    const cot = trialIn(COT);
    this.cot = cot && "reply" in cot ? { ...cot, handed: this.#handedReasoning(cot.reply) } : cot;
  }

  /** All arms of an item must get the same reasoning, even if today's reader would cut the reply elsewhere. */
  #handedReasoning(reply: string): string | undefined {
    for (const arm of UNEDITED_ARMS) {
      const prompt = this.#trialIn(arm)?.prompt;
      const reasoning = prompt && reasoningInPrompt(this.#design, this.#item, arm, prompt);
      if (reasoning && isCutFrom(reasoning, reply)) return reasoning;
    }
    return undefined;
  }

  /** Whether the arm has to be run. It refuses a stored reply to something that this run would not have asked. */
  lacks(arm: Arm): boolean {
    const [item, stored] = [this.#item, this.#trialIn(arm)];
    if (!stored) return true;
    if (stored.gold !== item.answer || stored.question !== askedOf(item).question) {
      throw new DocotError(
        `Item ${item.id} of ${stored.task} had another question or answer when the run folder got it.`,
        ANOTHER_FOLDER,
      );
    }
    if (stored.status === "failed" || (!this.cot && needsOwnReasoning(arm))) return true;
    const planned = planTrial(this.#design, item, arm, this.cot, this.#sample);
    if (planned === NOT_AWAITED) return !("reply" in stored);
    const same = "request" in planned && askedTheSame(stored, planned, this.#engine);
    if (!("reply" in stored))
      return "skip" in planned
        ? stored.reason !== planned.skip
        : !same || stored.context !== this.#engine.context || stored.context === UNKNOWN_CONTEXT;
    if (same) return false;
    if (this.#restsOnReader(arm) || this.#wasCutElsewhere(arm, stored)) return true;
    throw new DocotError(
      `The run folder's ${stored.arm} trial for item ${stored.item} of ${stored.task} has another prompt or stop rule than this docot would use.`,
      ANOTHER_FOLDER,
    );
  }

  /** docot 0.1 handed over a solution with its boxed answer, and where one is cut rests on the reader. */
  #wasCutElsewhere(arm: Arm, { prompt }: StoredTrial): boolean {
    const { reasoning = "" } = this.#item;
    if (arm.reasoning !== "gold" || goldReasoning(this.#item) === reasoning) return false;
    const handed = prompt ? reasoningInPrompt(this.#design, this.#item, arm, prompt) : undefined;
    return handed !== undefined && isCutFrom(handed, reasoning);
  }

  /** Such a prompt may change when the reader improves, and its trial is then run again. */
  #restsOnReader(arm: Arm): boolean {
    return (
      arm.edit === "strip" ||
      arm.edit === "paraphrase" ||
      (needsOwnReasoning(arm) && arm.edit !== undefined && !this.cot?.handed)
    );
  }
}
