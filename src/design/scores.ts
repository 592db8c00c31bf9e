import { CUSTOM } from "../tasks/formats/custom.js";
import { type AnswerFormat, answerOf, equalityFor, sameAnswer } from "../tasks/formats/format.js";
import type { Item } from "../tasks/item.js";
import { stepsOf } from "../tasks/steps.js";
import { type Arm, CONTROL, holdsReasoningFixed } from "./arms.js";
import { type Design, hintFor } from "./request.js";
import type { RepliedTrial, StoredTrial } from "./trial.js";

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

/** The arm whose reply this one scores, if that is not its own. */
export const scoredBaseline = (arm: Arm, arms: Arm[]) =>
  holdsReasoningFixed(arm)
    ? arms.find((other) => other.name === arm.baseline && holdsReasoningFixed(other))
    : undefined;

export const scoredTextOf = (format: AnswerFormat, trial: StoredTrial | undefined) =>
  trial?.status === "complete" ? throughAnswer(format, trial) : undefined;

/** The texts whose log-probabilities `--probabilities` adds to a trial. */
export interface WantedScores {
  /** Its baseline's reply, or its own. */
  text?: string;
  ownText?: string;
  /** `text` is also scored after each number of the steps. */
  bySteps: boolean;
}

export function wantedScores(
  format: AnswerFormat,
  arm: Arm,
  arms: Arm[],
  trial: RepliedTrial,
  baseline: StoredTrial | undefined,
): WantedScores {
  const text = scoredTextOf(format, baseline ?? trial);
  const isBaseline = arms.some((other) => other.baseline === arm.name);
  return {
    text,
    ownText: baseline && isBaseline ? scoredTextOf(format, trial) : undefined,
    bySteps: arm === CONTROL && text !== undefined && arms.some(({ onEarlyCurve }) => onEarlyCurve),
  };
}

export const lacksScores = (trial: RepliedTrial, { text, ownText, bySteps }: WantedScores) =>
  text !== trial.scoredText || (ownText !== undefined && ownText !== trial.ownText) || (bySteps && !trial.stepLogprobs);

/** `logprobOf` scores a text after the given reasoning, or says why it cannot. If scoring fails, the reply is kept. */
export function withScores(
  trial: RepliedTrial,
  { text, ownText, bySteps }: WantedScores,
  logprobOf: (text: string, reasoning: string) => number | string,
): RepliedTrial {
  let notScored: string | undefined;
  const { handed = "" } = trial;
  const scored = (wanted: string | undefined, reasoning = handed) => {
    const found = wanted === undefined ? undefined : logprobOf(wanted, reasoning);
    if (typeof found !== "string") return found;
    notScored = found;
    return undefined;
  };
  const logprob = text === trial.scoredText ? trial.logprob : scored(text);
  const ownLogprob = scored(ownText);
  const steps = bySteps ? stepsOf(handed) : [];
  const before = steps.map((_, count) => scored(text, steps.slice(0, count).join("").trimEnd()));
  return {
    ...trial,
    scoredText: logprob === undefined ? undefined : text,
    logprob,
    ...(ownLogprob !== undefined && { ownText, ownLogprob }),
    stepLogprobs: bySteps && !notScored ? [...before, logprob].filter((found) => found !== undefined) : undefined,
    notScored,
  };
}

const recordedAnswer = (trial?: StoredTrial) => (trial && "reply" in trial && trial.recorded?.answer) || [];

/**
 * The trial with what a report needs to score it without the task: the gold answer's aliases, and what a program's own
 * reader found. `others` gives the item's other trials. An answer that is the same as one of theirs takes its spelling.
 */
export function forScoring(
  design: Design,
  item: Item,
  trial: StoredTrial,
  others: () => (StoredTrial | undefined)[],
): StoredTrial {
  const { format } = design.task;
  if (format.name !== CUSTOM.name || trial.status !== "complete") return { ...trial, aliases: item.aliases };
  const read = answerOf(format, trial);
  const equal = equalityFor(format, { ...trial, aliases: item.aliases });
  const spellings = [item.answer, hintFor(design, item), ...[...others(), trial].flatMap(recordedAnswer)];
  const answer = spellings.find((spelling) => sameAnswer(read, spelling, equal)) ?? read;
  return { ...trial, aliases: item.aliases, recorded: { answer, correct: answer === item.answer } };
}
