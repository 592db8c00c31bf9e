import { readAnswer } from "../answers/read.js";
import type { StoredTrial } from "../store/trial.js";

export type Outcome = "answered" | "unparsed" | "truncated" | "skipped" | "failed";

export interface Score {
  answer: string | null;
  /** Null for skipped and failed trials, which are never scored. */
  correct: boolean | null;
  outcome: Outcome;
}

export function score(trial: StoredTrial): Score {
  if (!("reply" in trial)) return { answer: null, correct: null, outcome: trial.status };
  if (trial.status === "truncated") return { answer: null, correct: false, outcome: "truncated" };
  const answer = readAnswer(trial.reply, trial.question);
  return { answer, correct: answer === trial.gold, outcome: answer === null ? "unparsed" : "answered" };
}
