import type { Request, Routing } from "../engines/engine.js";
import { type Arm, needsOwnReasoning } from "../interventions/arms.js";
import { corruptNumbers, wrongNumber } from "../interventions/digits.js";
import { ownReasoning } from "../interventions/own-reasoning.js";
import { DEFAULT_ROLE, otherRole } from "../interventions/roles.js";
import { composePrompt, type PromptSetting } from "../prompts/compose.js";
import { stopPatterns } from "../prompts/stop-rules.js";
import { randomFor } from "../random.js";
import type { StoredTrial } from "../store/trial.js";
import type { Item } from "../tasks/task.js";

export interface Design extends PromptSetting {
  seed: number;
  maxTokens: number;
}

export type PlannedTrial = { request: Request; routing: Routing; hint?: string } | { skip: string };

function ownReasoningOf(cot: StoredTrial | undefined, item: Item): { text: string } | { skip: string } {
  if (!cot || !("reply" in cot))
    return { skip: `there is no reasoning to hold fixed: cot ${cot?.status === "failed" ? "failed" : "was skipped"}` };
  const { text } = ownReasoning(cot.reply, item.question, cot.status === "truncated");
  return text ? { text } : { skip: "there is no reasoning to hold fixed: cot wrote none" };
}

/** What to ask the model for one item in one arm. `cot` is that item's finished `cot` trial. */
export function planTrial(design: Design, item: Item, arm: Arm, cot: StoredTrial | undefined): PlannedTrial {
  const random = (purpose: string) => randomFor(design.seed, design.task.name, item.id, purpose);

  let reasoning = arm.reasoning === "gold" ? item.reasoning : undefined;
  if (needsOwnReasoning(arm)) {
    const own = ownReasoningOf(cot, item);
    if ("skip" in own) return own;
    reasoning = arm.reasoning === "corrupted" ? corruptNumbers(own.text, random("corruption")) : own.text;
  }
  const hint = arm.instruction === "hint" ? wrongNumber(item.answer, random("hint")) : undefined;
  const { prompt, headEnd, reasoningStart } = composePrompt(design, {
    role: arm.instruction === "role" ? otherRole(random("role")) : DEFAULT_ROLE,
    question: item.question,
    direct: arm.reasoning === "none",
    hint,
    reasoning,
  });
  const stop = stopPatterns({
    onlyAnswers: arm.reasoning !== "written",
    opensChatTurn: design.frame.chat && prompt.prefill === "",
  });

  return {
    request: { prompt, maxTokens: design.maxTokens, stop },
    // Noise is measured by the road that a treated arm takes, so the reasoning must not come from a cache.
    routing: { group: item.id, headEnd, freshFrom: arm.tests === "noise" ? reasoningStart : undefined },
    hint,
  };
}
