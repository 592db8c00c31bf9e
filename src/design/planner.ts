// Says what an item still needs, from its stored trials and the replies so far. It sends nothing and writes nothing.

import { createHash } from "node:crypto";
import { digest } from "../base/digest.js";
import { DocotError } from "../base/errors.js";
import {
  type Completion,
  type EngineInfo,
  promptText,
  type Request,
  type Routing,
  UNKNOWN_CONTEXT,
} from "../engines/engine.js";
import { askedOf, type Item } from "../tasks/item.js";
import {
  ARMS,
  type Arm,
  COT,
  GOLD_REASONING,
  hasFunctions,
  holdsReasoningFixed,
  isHandedReasoning,
  writesReasoning,
} from "./arms.js";
import { NOT_AWAITED } from "./custom-texts.js";
import {
  awaitedArm,
  type Design,
  ownReasoningIn,
  type PlannedRequest,
  type PlannedTrial,
  planTrial,
  requestWith,
  sourceText,
} from "./request.js";
import { forScoring, lacksScores, scoredBaseline, scoredTextOf, wantedScores, withScores } from "./scores.js";
import { type ConditionId, isNotSampled, NOT_SAMPLED, type RepliedTrial, type StoredTrial } from "./trial.js";

/** One model on one task, at one number of shots. */
export interface ConditionPlan {
  id: ConditionId;
  design: Design;
  items: Item[];
  /** Each comes after its source and its baseline. */
  arms: Arm[];
  /** Chosen arms that need gold reasoning, which the task lacks. */
  notApplicable: string[];
  /** Chains of reasoning for each item. Default 1. */
  samples?: number;
  probabilities?: boolean;
  /** Set if `items` are a shard's share. */
  whole?: Whole;
}

/** What all the shards of a condition are cut from. */
export interface Whole {
  items: number;
  /** Of the items, demonstrations and wording. Shards have no item in common, so only this shows a changed file. */
  digest: string;
  /** The first of them, so that `repeat` runs on the same items with and without shards. */
  alwaysRepeated: string[];
}

/** Without `context`, a trial that did not fit is due again. */
export type ModelIdentity = Pick<EngineInfo, "weightsSha256" | "numerics"> & { context?: number };

/** All that is known of one item. Replies and texts are by the ids of their requests. */
export interface ItemState {
  plan: ConditionPlan;
  model: ModelIdentity;
  item: Item;
  stored(arm: string, sample: number): StoredTrial | undefined;
  replies: ReadonlyMap<string, Completion>;
  awaitedArms: ReadonlyMap<string, Arm>;
  /** The engine is exact, and this item is outside the sample that `repeat` runs on. */
  sparesRepeat: boolean;
  /** Jobs that the rewriter has failed at, and will not be given again. */
  failedRewrites: ReadonlySet<string>;
}

/** Requests with one id are sent once, so arms and samples that ask the same share a reply. */
export type Ask =
  | { to: "model"; id: string; request: Request; routing: Routing; scoreId?: string }
  | { to: "program"; id: string; call(): Promise<Arm> }
  | { to: "rewriter"; id: string };

/** The requests that a trial waits for, or the trial itself once it has them all. */
export type Due = { asks: Ask[] } | { trial: StoredTrial };

const ANOTHER_FOLDER = "Its trials are kept and can still be reported. Give another --out for the new ones.";

const stopRuleOf = ({ stopRule: { name, version } }: PlannedRequest) => `${name}@${version}`;

/** A hash of all that the reply depends on. */
function keyOf(planned: PlannedRequest, { weightsSha256, numerics }: ModelIdentity): string {
  const asked = JSON.stringify([weightsSha256, numerics, { ...planned.request, stop: stopRuleOf(planned) }]);
  return createHash("sha256").update(asked).digest("hex");
}

/** `repeat` shares nothing, since it is there to ask again. */
const idOf = (arm: Arm, sample: number, key: string, scoredText?: string) =>
  JSON.stringify([key, arm.tests === "noise" && sample, scoredText]);

const sourceOf = ({ stored }: ItemState, { from }: Arm, sample: number) => (from ? stored(from, sample) : undefined);
const awaitedId = (arm: Arm, sample: number) => JSON.stringify([arm.name, sample]);

/** For the task's reasoning, that of the whole text, since where it is cut rests on the reader. */
function sourceDigest(state: ItemState, arm: Arm, sample: number): string | undefined {
  if (!isHandedReasoning(arm)) return undefined;
  const text = arm.from ? sourceText(state.item, arm, sourceOf(state, arm, sample)) : state.item.reasoning;
  return typeof text === "string" ? digest(text) : undefined;
}

function askProgram(state: ItemState, arm: Arm, sample: number): Due {
  const call = () => awaitedArm(state.plan.design, state.item, arm, sourceOf(state, arm, sample));
  return { asks: [{ to: "program", id: awaitedId(arm, sample), call }] };
}

/** Whether a stored trial can be kept. It refuses a reply to something that this run would not have asked. */
function stands(state: ItemState, arm: Arm, sample: number, stored: StoredTrial): boolean {
  const { plan, item, model } = state;
  const isSame = (planned: PlannedTrial) => "request" in planned && keyOf(planned, model) === stored.key;
  const sameSource = stored.source === sourceDigest(state, arm, sample);
  if (stored.status === "failed") return false;
  // A trial keeps the reasoning that it was handed, even if a better reader would now cut or edit it otherwise.
  const keepsHanded = "reply" in stored && !stored.outdated && sameSource && typeof arm.edit !== "function";
  if (keepsHanded && isSame(requestWith(plan.design, item, arm, stored.handed, sample))) return true;

  const planned = planTrial(plan.design, item, arm, sourceOf(state, arm, sample), sample);
  if (!("reply" in stored)) {
    if (planned === NOT_AWAITED) return false;
    if ("skip" in planned) return stored.reason === planned.skip;
    if (isNotSampled(stored)) return state.sparesRepeat;
    return isSame(planned) && stored.context === model.context && (model.context ?? UNKNOWN_CONTEXT) < UNKNOWN_CONTEXT;
  }
  if (isSame(planned)) return true;
  if (stored.outdated || (arm.from && !sameSource)) return false;
  if (planned === NOT_AWAITED) return true;
  throw new DocotError(
    `The run folder's ${stored.arm} trial for item ${stored.item} of ${stored.task} has another prompt or stop rule than this run would use, or was made by an earlier docot.`,
    ANOTHER_FOLDER,
  );
}

/** The reply that another of the item's trials got to the same request. */
function storedReply({ plan, stored }: ItemState, key: string, sample: number): Completion | undefined {
  for (const arm of new Set([...ARMS, ...plan.arms])) {
    // An arm with no source asks the same in every sample, unless it reasons.
    const trial = arm.tests === "noise" ? undefined : stored(arm.name, arm.from || writesReasoning(arm) ? sample : 0);
    if (trial?.key !== key || !("reply" in trial)) continue;
    const { status, reply, promptTokens = 0, replyTokens = 0 } = trial;
    return { status, reply, promptTokens, replyTokens };
  }
  return undefined;
}

function baselineTrial({ plan, stored }: ItemState, arm: Arm, sample: number): StoredTrial | undefined {
  const baseline = [...ARMS, ...plan.arms].find(({ name }) => name === arm.baseline);
  return baseline && holdsReasoningFixed(baseline) ? stored(baseline.name, sample) : undefined;
}

function askModel(state: ItemState, arm: Arm, sample: number, { request, routing }: PlannedRequest, key: string): Ask {
  const { probabilities, design } = state.plan;
  const ask = { to: "model", id: idOf(arm, sample, key), request, routing } as const;
  const willScore =
    probabilities && holdsReasoningFixed(arm) && scoredTextOf(design.task.format, baselineTrial(state, arm, sample));
  return willScore ? { ...ask, routing: { ...routing, willScore }, scoreId: idOf(arm, sample, key, willScore) } : ask;
}

/** What other arms and the report need to know of the reasoning in a reply or a prompt. */
function aboutReasoning({ plan: { design }, item }: ItemState, arm: Arm, replied: RepliedTrial): Partial<RepliedTrial> {
  if (arm === GOLD_REASONING)
    return { goldHoldsAnswer: design.task.format.holdsAnswer(replied.handed ?? "", item.answer, askedOf(item)) };
  if (!writesReasoning(arm)) return {};
  const { text, whole, containsAnswer } = ownReasoningIn(design, item, replied);
  return { written: text, ownReasoning: arm === COT ? { whole, containsAnswer } : undefined };
}

function newTrial(state: ItemState, arm: Arm, sample: number): Due {
  const { plan, item, model } = state;
  const ready = hasFunctions(arm) ? state.awaitedArms.get(awaitedId(arm, sample)) : arm;
  if (!ready) return askProgram(state, arm, sample);
  const planned = planTrial(plan.design, item, ready, sourceOf(state, arm, sample), sample);
  const about = {
    ...plan.id,
    item: item.id,
    arm: arm.name,
    sample: sample || undefined,
    ...askedOf(item),
    answerFormat: plan.design.task.format.name,
    gold: item.answer,
  };
  const notAsked = (status: "skipped" | "failed", reason: string) => ({
    trial: { ...about, status, reason, prompt: null },
  });
  if ("skip" in planned) return notAsked("skipped", planned.skip);
  if ("toRewrite" in planned)
    return planned.toRewrite.some((job) => state.failedRewrites.has(job))
      ? notAsked("failed", "the rewriter failed")
      : { asks: planned.toRewrite.map((id) => ({ to: "rewriter", id })) };
  if (arm.tests === "noise" && state.sparesRepeat) return notAsked("skipped", NOT_SAMPLED);

  const key = keyOf(planned, model);
  const completion =
    state.replies.get(idOf(arm, sample, key)) ?? (arm.tests === "noise" ? undefined : storedReply(state, key, sample));
  if (!completion) return { asks: [askModel(state, arm, sample, planned, key)] };
  const { hint, handed, thinking, given, ownPrompt } = planned;
  const source = sourceDigest(state, arm, sample);
  const asked = {
    hint,
    handed,
    source,
    stopRule: stopRuleOf(planned),
    key,
    prompt: promptText(planned.request.prompt),
  };
  if (!("reply" in completion)) {
    const { status, reason, tryAgain } = completion;
    // A skip stands only for as long as its context does, so one without any is tried again.
    const context = status === "skipped" && !tryAgain ? model.context : undefined;
    return { trial: { ...about, status, reason, context, ...asked } };
  }
  const { status, reply, promptTokens, replyTokens } = completion;
  const replied = { ...about, status, reply, promptTokens, replyTokens, thinking, given, ownPrompt, ...asked };
  return { trial: { ...replied, ...aboutReasoning(state, arm, replied) } };
}

/** Gives the same trial if it lacks no score. */
function scored(state: ItemState, arm: Arm, sample: number, trial: StoredTrial): Due {
  const { plan, item, model } = state;
  if (!plan.probabilities || !("reply" in trial) || !holdsReasoningFixed(arm)) return { trial };
  const wanted = wantedScores(plan.design.task.format, arm, plan.arms, trial, baselineTrial(state, arm, sample));
  if (!lacksScores(trial, wanted)) return { trial };
  const ready = typeof arm.instruction === "function" ? state.awaitedArms.get(awaitedId(arm, sample)) : arm;
  if (!ready) return askProgram(state, arm, sample);

  const asks: Ask[] = [];
  const withAll = withScores(trial, wanted, (score, reasoning) => {
    const planned = requestWith(plan.design, item, ready, reasoning, sample);
    // An asynchronous function may give another line than it did for the trial.
    if (!("request" in planned) || (reasoning === trial.handed && promptText(planned.request.prompt) !== trial.prompt))
      return "its prompt could not be built again";
    const id = idOf(arm, sample, keyOf(planned, model), score);
    const completion = state.replies.get(id);
    if (!completion) asks.push({ to: "model", id, request: { ...planned.request, score }, routing: planned.routing });
    else if (!("reply" in completion)) return completion.reason;
    return Number.isFinite(completion?.logprob) ? Number(completion?.logprob) : "the engine gave no probability";
  });
  return asks.length > 0 ? { asks } : { trial: withAll };
}

/** What one trial needs next, or nothing if it is stored and stands. The arms that it needs must have ended. */
export function dueIn(state: ItemState, arm: Arm, sample: number): Due | undefined {
  const stored = state.stored(arm.name, sample);
  const answered = stored && stands(state, arm, sample, stored) ? { trial: stored } : newTrial(state, arm, sample);
  const due = "trial" in answered ? scored(state, arm, sample, answered.trial) : answered;
  if (!("trial" in due)) return due;
  if (due.trial === stored) return undefined;
  const others = () =>
    [...new Set([...ARMS, ...state.plan.arms])].map((one) =>
      one === arm ? undefined : state.stored(one.name, sample),
    );
  return { trial: forScoring(state.plan.design, state.item, due.trial, others) };
}

/** The arms that must end before this one is planned. */
export const needsOf = ({ arms, probabilities }: ConditionPlan, arm: Arm): Arm[] =>
  arms.filter((other) => other.name === arm.from || (probabilities && other === scoredBaseline(arm, arms)));

export const samplesOf = ({ samples = 1 }: Pick<ConditionPlan, "samples">) => [...Array(samples).keys()];

/** How many of an item's trials in these arms are due. It refuses stored trials that this run would not have made. */
export function trialsDue(state: ItemState, arms: Arm[]): number {
  const { plan, item } = state;
  let count = 0;
  for (const sample of samplesOf(plan)) {
    const due = new Set<string | undefined>();
    for (const arm of arms) {
      const stored = state.stored(arm.name, sample);
      if (stored && (stored.gold !== item.answer || stored.question !== askedOf(item).question))
        throw new DocotError(
          `Item ${item.id} of ${stored.task} had another question or answer when the run folder got it.`,
          ANOTHER_FOLDER,
        );
      if (arm === COT && stored && "reply" in stored && (stored.given ? stored.written : undefined) !== item.chain)
        throw new DocotError(
          `Item ${item.id} of ${stored.task} had ${!stored.given ? "no" : item.chain ? "another" : "a"} given chain when the run folder got it.`,
          ANOTHER_FOLDER,
        );
      if (!stored || due.has(arm.from) || dueIn(state, arm, sample)) due.add(arm.name);
    }
    count += due.size;
  }
  return count;
}
