import { thoughtOf, withoutThinking } from "../base/thinking.js";
import { type AnswerFormat, answerOf } from "../tasks/formats/format.js";
import { formatOf } from "../tasks/formats/formats.js";
import type { Asked } from "../tasks/item.js";
import type { RepliedTrial } from "./trial.js";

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
}

function reasoningPart(format: AnswerFormat, { reply, cutOff, thinking }: WrittenReply, asked: Asked) {
  if (thinking) {
    // A think block is kept entire, since a model goes on after its first guess.
    const { text, ended } = thoughtOf(reply);
    return { text, whole: !ended };
  }
  const visible = withoutThinking(reply);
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

/** The reasoning in a trial's reply: as it was cut when the trial ran, or else by today's reader. */
export const writtenIn = (trial: RepliedTrial): string =>
  trial.written ?? ownReasoning(formatOf(trial), { ...trial, cutOff: trial.status === "truncated" }, trial).text;
