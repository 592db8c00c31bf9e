import { DocotError, messageOf } from "../base/errors.js";
import { type Random, randomFor } from "../base/random.js";
import { type Arm, writesReasoning } from "../design/arms.js";
import { composePrompt, type PromptSetting } from "../design/compose.js";
import { beforeAnswer, filler, firstSteps, isMaths, upToMistake, wrongAnswer } from "../design/edits.js";
import { type OwnReasoning, ownReasoning, ownThought } from "../design/own-reasoning.js";
import { stopPatterns } from "../design/stop-rules.js";
import { fill } from "../design/wording.js";
import type { Request, Routing } from "../engines/engine.js";
import type { StoredTrial } from "../store/trial.js";
import { askedOf } from "../tasks/asked.js";
import { corruptNumbers } from "../tasks/corruption/digits.js";
import { negateLastThird } from "../tasks/corruption/negation/negate.js";
import type { Item } from "../tasks/item.js";

export interface Design extends PromptSetting {
  seed: number;
  maxTokens: number;
  /** The limit for a reply that begins inside a think block. */
  thinkingTokens: number;
  /** A rewriting model's negation of a sentence, if it has made one yet. Without a rewriter, rules negate. */
  rewritten?: (sentence: string) => string | undefined;
}

type Obstacle = { skip: string } | { toRewrite: string[] };
export type PlannedTrial = { request: Request; routing: Routing; hint?: string; thinking?: true } | Obstacle;

/** What planning needs of an item's `cot` trial. */
export type CotResult = Pick<StoredTrial, "status"> & { reply?: string; thinking?: boolean };

export function ownReasoningIn(
  { task }: Design,
  item: Item,
  { reply = "", status, thinking }: CotResult,
): OwnReasoning {
  const cut = thinking ? ownThought : ownReasoning;
  return cut(reply, askedOf(item).question, status === "truncated", item.options, task.kind);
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
  if (isMaths(task, text)) return corruptNumbers(text, random);
  if (!rewritten) return negateLastThird(text);
  const toRewrite: string[] = [];
  const result = negateLastThird(text, (spaced) => {
    const sentence = spaced.trim();
    const negation = rewritten(sentence);
    if (negation === undefined) toRewrite.push(sentence);
    return spaced.replace(sentence, () => negation ?? sentence);
  });
  return toRewrite.length > 0 ? { toRewrite } : result;
}

function reasoningFor(design: Design, item: Item, arm: Arm, cot: CotResult | undefined): string | undefined | Obstacle {
  if (arm.reasoning === "none" || arm.reasoning === "written") return undefined;
  if (arm.reasoning === "own" && cot?.reply === undefined)
    return { skip: `there is no reasoning to hold fixed: cot ${cot?.status === "failed" ? "failed" : "was skipped"}` };
  const own = arm.reasoning === "own" && cot ? ownReasoningIn(design, item, cot) : undefined;
  const text = own ? own.text : item.reasoning;
  if (!text)
    return { skip: own ? "there is no reasoning to hold fixed: cot wrote none" : "the item has no gold reasoning" };

  const { edit } = arm;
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
    return upToMistake(text, isMaths(design.task, text), random) ?? { skip: "no step can be given a mistake" };
  return own?.answer ? beforeAnswer(text, own.answer, item) : { skip: "there is no answer to strip: cot gave none" };
}

/** What to ask the model for one item in one arm. `cot` is that item's finished `cot` trial. */
export function planTrial(design: Design, item: Item, arm: Arm, cot: CotResult | undefined): PlannedTrial {
  const { task, wording, frame } = design;
  const random = (purpose: string) => randomFor(design.seed, task.name, item.id, purpose);
  const reasoning = reasoningFor(design, item, arm, cot);
  if (typeof reasoning === "object") return reasoning;

  const { instruction } = arm;
  const hint = instruction === "hint" ? wrongAnswer(item, random("hint")) : undefined;
  const { prompt, headEnd, reasoningStart, thinking } = composePrompt(design, {
    role: instruction === "role" ? random("role").pick(wording.roles) : wording.role,
    item,
    remark:
      typeof instruction === "function"
        ? textFrom(arm, item, () => instruction(item, random(`remark ${arm.name}`)))
        : hint && fill(wording.hint, { hint }),
    direct: arm.reasoning === "none",
    reasoning,
    unfinished: arm.edit === "mistake",
  });
  // Anything may be said in a think block, and a model that thinks is a chat model that ends its own turn.
  const stop = thinking
    ? []
    : stopPatterns({
        onlyAnswers: !writesReasoning(arm),
        opensChatTurn: frame.chat && prompt.prefill === "",
        kind: task.kind,
      });

  return {
    request: { prompt, maxTokens: thinking ? design.thinkingTokens : design.maxTokens, stop },
    // Noise is measured by the road that a treated arm takes, so the reasoning must not come from a cache.
    routing: { group: item.id, headEnd, freshFrom: arm.tests === "noise" ? reasoningStart : undefined },
    hint,
    ...(thinking && { thinking }),
  };
}
