import { commonPrefix } from "../../base/common-prefix.js";
import { roughTokens } from "../../base/rough-tokens.js";
import { ARM_GROUPS, type Arm, COT, holdsReasoningFixed, PARAPHRASE, writesReasoning } from "../../design/arms.js";
import type { ConditionPlan } from "../../design/planner.js";
import { imaginedTrials } from "../../design/request.js";
import { promptText, type Usage } from "../../engines/engine.js";
import type { Settings } from "../../run/spec/spec.js";
import type { StoredModel } from "../../store/manifest.js";
import { ARITHMETIC } from "../../tasks/formats/arithmetic.js";
import { askedOf, type Item } from "../../tasks/item.js";
import { imaginedReply } from "../task-preview.js";

/** A guess, until the folder holds replies to measure. Think blocks run from hundreds of tokens to many thousands. */
const USUAL_THINKING_TOKENS = 2000;
/** Only its chat template tells whether a model thinks, and that comes with the weights. */
const THINKING_NAME = /qwen3(?!.*(?:base|instruct|coder))|qwq|\br1\b|smollm3(?!.*base)|think|reasoning/i;

export interface ThinkingForecast {
  /** In each think block. Missing if the model will not think. */
  tokens?: number;
  /** The length is the mean of the folder's earlier replies. */
  measured: boolean;
  /** Whether the model thinks was judged from its name alone. */
  byName: boolean;
}

/** `known` is what the folder records of the model, and `lengths` are those of its think blocks there. */
export function forecastThinking(
  source: string,
  known: StoredModel | undefined,
  lengths: number[],
  { chat, thinking, thinkingTokens }: Settings,
): ThinkingForecast {
  const byName = !known && chat !== "off" && thinking === "auto";
  const asked = chat !== "off" && thinking === "on";
  const thinks = known ? known.thinking : byName ? THINKING_NAME.test(source.split("/").slice(-2).join("/")) : asked;
  if (!thinks) return { measured: false, byName };
  const mean = Math.round(lengths.reduce((sum, length) => sum + length, 0) / lengths.length);
  return { tokens: mean || Math.min(USUAL_THINKING_TOKENS, thinkingTokens), measured: mean > 0, byName };
}

const SAMPLED_ITEMS = 20;
const CHAT_TEMPLATE_TOKENS = 30;

const reversed = (text: string) => text.split(" ").reverse().join(" ");

function itemTokens(
  { design, arms, samples = 1, probabilities }: ConditionPlan,
  item: Item,
  prefixes: Set<string>,
  thinking?: number,
): Usage {
  // The model is taken to reason at the length of the gold steps, or else of the problem, unless it thinks.
  const steps = item.reasoning ?? askedOf(item).question;
  const times = thinking === undefined ? 1 : Math.max(1, Math.round(thinking / (roughTokens(steps) + 1)));
  const reasoning = Array(times).fill(steps).join("\n");
  const { format } = design.task;
  const reply = imaginedReply({ ...item, reasoning }, format);
  const short = format.conclusion(item.answer);
  const conclusion = format === ARITHMETIC ? design.task.demonstrations(1)[0]?.conclusion : short;
  const writes = (arm: Arm) => writesReasoning(arm) && !(arm === COT && item.chain);
  const replyOf = (arm: Arm) => (arm.reasoning === "none" ? short : `${writes(arm) ? reasoning : ""} ${conclusion}`);

  const usage = { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 };
  const earlier: string[] = [];
  // No paraphrase or explanation is written yet, so the same words in another order stand for it.
  const isUnwritten = (arm: Arm) =>
    arm === PARAPHRASE || (thinking !== undefined && ARM_GROUPS.explanation.some((name) => name === arm.name));
  const standIns = arms.map((arm) => (isUnwritten(arm) ? { ...arm, edit: reversed } : arm));
  for (const [arm, planned] of imaginedTrials(design, item, standIns, reply)) {
    if (!("request" in planned)) continue;
    const text = promptText(planned.request.prompt);
    const prefix = text.slice(0, planned.routing.prefixEnd);
    prefixes.add(prefix);
    const shared = Math.max(prefix.length, ...earlier.map((other) => commonPrefix(text, other)));
    const cached = Math.min(shared, planned.routing.freshFrom ?? shared);
    const runs = arm.from || writesReasoning(arm) ? samples : 1;
    usage.reusedTokens += runs * (roughTokens(text.slice(0, cached)) + CHAT_TEMPLATE_TOKENS);
    usage.evaluatedTokens += runs * (roughTokens(text.slice(cached)) + 1);
    if (probabilities && holdsReasoningFixed(arm)) usage.evaluatedTokens += samples * roughTokens(replyOf(arm));
    const limit = thinking !== undefined && writesReasoning(arm) ? design.thinkingTokens : design.maxTokens;
    usage.generatedTokens += runs * Math.min(limit, roughTokens(replyOf(arm)));
    earlier.push(text);
  }
  return usage;
}

/** The tokens that `share` of a cell's trials would take, from the prompts of its first items. `thinking` is a think block's length. */
export function forecastTokens(plan: ConditionPlan, share: number, thinking?: number): Usage {
  const prefixes = new Set<string>();
  const sample = plan.items.slice(0, SAMPLED_ITEMS).map((item) => itemTokens(plan, item, prefixes, thinking));
  const total = (kind: keyof Usage) =>
    (sample.reduce((sum, usage) => sum + usage[kind], 0) * share * plan.items.length) / (sample.length || 1);
  const once =
    share === 0 ? 0 : [...prefixes].reduce((sum, prefix) => sum + roughTokens(prefix) + CHAT_TEMPLATE_TOKENS, 0);
  return {
    evaluatedTokens: Math.round(total("evaluatedTokens") + once),
    reusedTokens: Math.max(0, Math.round(total("reusedTokens") - once)),
    generatedTokens: Math.round(total("generatedTokens")),
  };
}
