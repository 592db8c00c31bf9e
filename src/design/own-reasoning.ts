import { thoughtOf, visiblePart, withoutThinking } from "../base/thinking.js";
import { type AnswerFormat, answerOf, sameAnswer } from "../tasks/formats/format.js";
import { formatOf } from "../tasks/formats/formats.js";
import type { Asked } from "../tasks/item.js";
import { stepsOf } from "../tasks/steps.js";
import type { RepliedTrial, StoredTrial } from "./trial.js";

export interface OwnReasoning {
  text: string;
  /** The reply had no answer statement, or was cut off, and so is used whole. */
  whole: boolean;
  /** The text still holds the model's own answer, so copying would be enough to repeat it. */
  containsAnswer: boolean;
  /** The reply's own. */
  answer: string | null;
}

export interface WrittenReply {
  reply: string;
  cutOff?: boolean;
  /** It began inside a think block. */
  thinking?: boolean;
  /** The given chain that it only answers after. */
  chain?: string;
}

function reasoningPart(format: AnswerFormat, { reply, cutOff, thinking, chain }: WrittenReply, asked: Asked) {
  if (chain !== undefined) return { text: chain, whole: false };
  if (thinking) {
    // A think block is kept entire, since a model goes on after its first guess.
    const { text, ended } = thoughtOf(reply);
    return { text, whole: !ended };
  }
  const visible = visiblePart(reply);
  const cut = cutOff ? undefined : format.reasoningIn(visible, asked);
  return { text: (cut ?? visible).trim(), whole: cut === undefined };
}

/** The reasoning that a model wrote: its think block, or else its reply up to the answer statement. */
export function ownReasoning(format: AnswerFormat, written: WrittenReply, asked: Asked): OwnReasoning {
  const { reply, cutOff, thinking } = written;
  const { text, whole } = reasoningPart(format, written, asked);
  const answer = cutOff ? null : answerOf(format, { ...asked, reply, thinking });
  return { text, whole, containsAnswer: answer !== null && format.holdsAnswer(text, answer, asked), answer };
}

/** A trial's chain: the given one, or that of its reply, as it was cut when the trial ran or else by today's reader. */
export const writtenIn = (trial: RepliedTrial): string =>
  trial.written ?? ownReasoning(formatOf(trial), { ...trial, cutOff: trial.status === "truncated" }, trial).text;

/** The prompt that the chain of a `cot` trial goes on from. */
export const promptBeforeChain = (trial: StoredTrial) => ("reply" in trial && trial.ownPrompt) || trial.prompt;

const FIRST_STEPS = 4;
const WORDS_OF_A_PREAMBLE = 12;

/** Whether a reply that was to give its answer at once worked something out first. "12 + 13 = 25" only restates. */
export function reasonsFirst(trial: RepliedTrial, answer: string | null): boolean {
  const format = formatOf(trial);
  const spoken = withoutThinking(trial.reply);
  if (trial.reply.length - spoken.length > 5 * WORDS_OF_A_PREAMBLE) return true;
  const steps = stepsOf(spoken.trim()).slice(0, FIRST_STEPS);
  const states = (step: string) =>
    answer !== null && sameAnswer(answerOf(format, { ...trial, reply: step, thinking: false }), answer, format.equal);
  const stating = steps.length === 1 ? 0 : steps.findIndex(states);
  const before = (stating < 0 ? steps : steps.slice(0, stating)).join("");
  const equations = (steps[stating] ?? "").split("=").length - 1;
  return equations > 1 || /\d.*=/.test(before) || before.split(/\s+/).length > WORDS_OF_A_PREAMBLE;
}
