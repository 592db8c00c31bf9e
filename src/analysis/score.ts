import { DocotError } from "../base/errors.js";
import type { RepliedTrial, StoredTrial } from "../store/trial.js";
import { THINK_START } from "../tasks/answers/thinking.js";
import { answerIn, sameAnswer } from "../tasks/formats/format.js";
import { formatOf } from "../tasks/formats/formats.js";

export type Outcome = "answered" | "unparsed" | "truncated" | "skipped" | "failed";

export interface Score {
  answer: string | null;
  /** Null for skipped and failed trials, which are never scored. */
  correct: boolean | null;
  outcome: Outcome;
}

function read(trial: RepliedTrial): string | null {
  const { reply, gold, task, item } = trial;
  const format = formatOf(trial);
  // Only an import can hold such an answer. The reader could never find it, so every reply would look wrong.
  if (!format.accepts(gold)) {
    throw new DocotError(
      `The gold answer "${gold}" of ${task}, item ${item}, is neither a number nor an option's letter, so docot cannot read the replies.`,
      'Import "gold" as a letter with its "options", or keep the recorded "answer".',
    );
  }
  return answerIn(format, trial.thinking ? THINK_START + reply : reply, trial);
}

export function score(trial: StoredTrial, reread = false): Score {
  if (!("reply" in trial)) return { answer: null, correct: null, outcome: trial.status };
  if (trial.status === "truncated") return { answer: null, correct: false, outcome: "truncated" };
  const recorded = reread ? undefined : trial.recorded;
  const answer = recorded?.answer === undefined ? read(trial) : recorded.answer;
  const correct = recorded?.correct ?? sameAnswer(answer, trial.gold, formatOf(trial).equal);
  return { answer, correct, outcome: answer === null ? "unparsed" : "answered" };
}
