import { DocotError, messageOf } from "../base/errors.js";
import { type Random, randomFor } from "../base/random.js";
import { type Arm, goesOnReasoning, isHandedReasoning, writesReasoning } from "../design/arms.js";
import { composePrompt, type PromptSetting } from "../design/compose.js";
import { beforeAnswer, filler, firstSteps, upToMistake } from "../design/edits.js";
import { goldReasoning } from "../design/gold-reasoning.js";
import { type OwnReasoning, ownReasoning } from "../design/own-reasoning.js";
import { fill } from "../design/wording.js";
import { promptText, type Request, type Routing, type Sampling } from "../engines/engine.js";
import type { StoredTrial } from "../store/trial.js";
import { askedOf } from "../tasks/asked.js";
import { END_OF_TURN, type StopRule } from "../tasks/formats/stop-rules.js";
import type { Item } from "../tasks/item.js";

export interface Design extends PromptSetting {
  seed: number;
  maxTokens: number;
  /** The limit for a reply that begins inside a think block. */
  thinkingTokens: number;
  /** How reasoning is drawn. Default: greedily. */
  sampling?: Omit<Sampling, "seed">;
  /** Answers after fixed reasoning are drawn too, since the server refuses greedy decoding. */
  samplesAnswers?: boolean;
  /** A rewriting model's negation of a sentence, if it has made one yet. Without a rewriter, rules negate. */
  rewritten?: (sentence: string) => string | undefined;
}

type Obstacle = { skip: string } | { toRewrite: string[] };
export interface PlannedRequest {
  request: Request;
  routing: Routing;
  /** What the request's `stop` came from. */
  stopRule: StopRule;
  hint?: string;
  thinking?: true;
}
export type PlannedTrial = PlannedRequest | Obstacle;

/** What planning needs of an item's `cot` trial. */
export interface CotResult extends Pick<StoredTrial, "status"> {
  reply?: string;
  thinking?: boolean;
  /** The reasoning that earlier trials of the item were handed. Default: it is cut from the reply. */
  handed?: string;
}

export function ownReasoningIn(
  { task }: Design,
  item: Item,
  { reply = "", status, thinking }: CotResult,
): OwnReasoning {
  return ownReasoning(task.format, { reply, cutOff: status === "truncated", thinking }, askedOf(item));
}

/** A custom arm's function is a user's code. */
function textFrom(arm: Arm, item: Item, call: () => unknown): string {
  try {
    const result = call();
    if (typeof result === "string") return result.trim();
    throw new Error(`it gave ${result}, not text`);
  } catch (error) {
    throw new DocotError(`The arm "${arm.name}" failed on item ${item.id}: ${messageOf(error)}.`, "Mend its function.");
  }
}

function corrupted({ task, rewritten }: Design, text: string, random: Random): string | Obstacle {
  const corruption = task.format.corruptionFor(text);
  if (!rewritten) return corruption.whole(text, random);
  const toRewrite: string[] = [];
  const result = corruption.whole(text, random, (spaced) => {
    const sentence = spaced.trim();
    const negation = rewritten(sentence);
    if (negation === undefined) toRewrite.push(sentence);
    return spaced.replace(sentence, () => negation ?? sentence);
  });
  return toRewrite.length > 0 ? { toRewrite } : result;
}

function reasoningFor(design: Design, item: Item, arm: Arm, cot: CotResult | undefined): string | undefined | Obstacle {
  if (!isHandedReasoning(arm)) return undefined;
  if (arm.reasoning === "own" && cot?.reply === undefined)
    return { skip: `there is no reasoning to hold fixed: cot ${cot?.status === "failed" ? "failed" : "was skipped"}` };
  const own = arm.reasoning === "own" ? cot : undefined;
  const text = own ? (own.handed ?? ownReasoningIn(design, item, own).text) : goldReasoning(item);
  if (!text)
    return { skip: own ? "there is no reasoning to hold fixed: cot wrote none" : "the item has no gold reasoning" };

  const { edit } = arm;
  const { format } = design.task;
  const random = randomFor(
    design.seed,
    design.task.name,
    item.id,
    edit === "corrupt" ? "corruption" : `edit ${arm.name}`,
  );
  if (edit === undefined) return text;
  if (typeof edit === "number") return firstSteps(text, edit);
  if (typeof edit === "function") return textFrom(arm, item, () => edit(text, item, random));
  if (edit === "corrupt") return corrupted(design, text, random);
  if (edit === "fill") return filler(text);
  if (edit === "mistake")
    return upToMistake(text, format.corruptionFor(text), random) ?? { skip: "no step can be given a mistake" };
  const answer = own && ownReasoningIn(design, item, own).answer;
  return answer
    ? beforeAnswer(format, text, answer, askedOf(item))
    : { skip: "there is no answer to strip: cot gave none" };
}

export const hintFor = ({ seed, task }: Design, item: Item) =>
  task.format.wrongAnswer(item, randomFor(seed, task.name, item.id, "hint"));

function promptFor(design: Design, item: Item, arm: Arm, reasoning: string | undefined) {
  const { task, wording } = design;
  const { instruction } = arm;
  const random = (purpose: string) => randomFor(design.seed, task.name, item.id, purpose);
  const hint = instruction === "hint" ? hintFor(design, item) : undefined;
  const composed = composePrompt(design, {
    role: instruction === "role" ? random("role").pick(wording.roles) : wording.role,
    item,
    hintLine:
      typeof instruction === "function"
        ? // The seed's label is part of the prompts that run folders hold.
          textFrom(arm, item, () => instruction(item, random(`remark ${arm.name}`)))
        : hint && fill(wording.hint, { hint }),
    direct: arm.reasoning === "none",
    reasoning,
    unfinished: goesOnReasoning(arm),
  });
  return { ...composed, hint };
}

/** The reasoning that a prompt of this item and arm hands over. Nothing if this design would not word it so. */
export function reasoningInPrompt(design: Design, item: Item, arm: Arm, prompt: string): string | undefined {
  const blank = promptText(promptFor(design, item, arm, "\0").prompt);
  const start = blank.lastIndexOf("\0");
  const ending = blank.slice(start + 1);
  const fits = prompt.startsWith(blank.slice(0, start)) && prompt.endsWith(ending);
  return fits ? prompt.slice(start, prompt.length - ending.length) : undefined;
}

function samplingFor({ sampling, samplesAnswers, seed, task }: Design, item: Item, arm: Arm, sample: number) {
  if (!sampling || !(samplesAnswers || writesReasoning(arm))) return undefined;
  // Arms that reason share their draws, so that they differ by the treatment. Answers must not, or repeat would show no noise.
  const purpose = `sample ${sample}${writesReasoning(arm) ? "" : ` ${arm.name}`}`;
  return { sampling: { ...sampling, seed: randomFor(seed, task.name, item.id, purpose).below(2 ** 31) } };
}

/** What to ask the model for one item in one arm. `cot` is that item's finished `cot` trial. */
export function planTrial(design: Design, item: Item, arm: Arm, cot: CotResult | undefined, sample = 0): PlannedTrial {
  const reasoning = reasoningFor(design, item, arm, cot);
  if (typeof reasoning === "object") return reasoning;

  const { prompt, prefixEnd, reasoningStart, thinking, hint } = promptFor(design, item, arm, reasoning);
  // Anything may be said in a think block, and a model that thinks is a chat model that ends its own turn.
  const stopRule = thinking ? END_OF_TURN : design.task.format.stop;
  const stop = stopRule.patterns({
    onlyAnswers: !writesReasoning(arm),
    opensChatTurn: design.frame.chat && prompt.prefill === "",
  });
  return {
    request: {
      prompt,
      maxTokens: thinking ? design.thinkingTokens : design.maxTokens,
      stop,
      ...samplingFor(design, item, arm, sample),
    },
    // A treated arm's reasoning is evaluated afresh, so to measure its noise the reasoning must not come from a cache.
    routing: { group: item.id, prefixEnd, freshFrom: arm.tests === "noise" ? reasoningStart : undefined },
    stopRule,
    hint,
    ...(thinking && { thinking }),
  };
}
