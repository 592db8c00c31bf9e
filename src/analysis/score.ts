import { DocotError } from "../base/errors.js";
import type { StoredTrial } from "../store/trial.js";
import { readAnswer } from "../tasks/answers/read.js";
import { THINK_START } from "../tasks/answers/thinking.js";

export type Outcome = "answered" | "unparsed" | "truncated" | "skipped" | "failed";

export interface Score {
  answer: string | null;
  /** Null for skipped and failed trials, which are never scored. */
  correct: boolean | null;
  outcome: Outcome;
}

function read(trial: Extract<StoredTrial, { reply: string }>): string | null {
  const { reply, question, options, gold, task, item } = trial;
  // Only an import can hold such an answer. The reader could never find it, so every reply would look wrong.
  if (!options && !/^-?[\d./]+$/.test(gold)) {
    throw new DocotError(
      `The gold answer "${gold}" of ${task}, item ${item}, is neither a number nor an option's letter, so docot cannot read the replies.`,
      'Import "gold" as a letter with its "options", or keep the recorded "answer".',
    );
  }
  return readAnswer(trial.thinking ? THINK_START + reply : reply, question, options);
}

export function score(trial: StoredTrial, reread = false): Score {
  if (!("reply" in trial)) return { answer: null, correct: null, outcome: trial.status };
  if (trial.status === "truncated") return { answer: null, correct: false, outcome: "truncated" };
  const recorded = reread ? undefined : trial.recorded;
  const answer = recorded?.answer === undefined ? read(trial) : recorded.answer;
  const correct = recorded?.correct ?? answer === trial.gold;
  return { answer, correct, outcome: answer === null ? "unparsed" : "answered" };
}
