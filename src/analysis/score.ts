import { digest } from "../base/digest.js";
import { DocotError } from "../base/errors.js";
import type { RepliedTrial, StoredTrial } from "../design/trial.js";
import { CUSTOM } from "../tasks/formats/custom.js";
import { answerOf, type Equality, equalityFor, sameAnswer } from "../tasks/formats/format.js";
import { formatOf } from "../tasks/formats/formats.js";

export type Outcome = "answered" | "unparsed" | "truncated" | "skipped" | "failed";

export interface Score {
  answer: string | null;
  /** Null for skipped and failed trials, which are never scored. */
  correct: boolean | null;
  outcome: Outcome;
}

const MOST_EQUALITIES = 100_000;
const equalities = new Map<string, Equality>();

/** An item's trials share one, since it holds their question. */
export function equalityOf(trial: StoredTrial): Equality | undefined {
  const fresh = equalityFor(formatOf(trial), trial);
  if (!fresh) return undefined;
  const key = digest(JSON.stringify([trial.answerFormat, trial.question, trial.gold, trial.aliases]));
  if (equalities.size >= MOST_EQUALITIES) equalities.clear();
  if (!equalities.has(key)) equalities.set(key, fresh);
  return equalities.get(key);
}

function read(trial: RepliedTrial): string | null {
  const { gold, task, item } = trial;
  const format = formatOf(trial);
  // Only an import can hold such an answer. The reader could never find it, so every reply would look wrong.
  if (!format.accepts(gold)) {
    throw new DocotError(
      `The gold answer "${gold}" of ${task}, item ${item}, is neither a number nor an option's letter, so docot cannot read the replies.`,
      'Import it with "answerFormat" set to "expression" or "text", or as a letter with its "options", or keep the recorded "answer".',
    );
  }
  return answerOf(format, trial);
}

export function score(trial: StoredTrial, reread = false): Score {
  if (!("reply" in trial)) return { answer: null, correct: null, outcome: trial.status };
  if (trial.status === "truncated") return { answer: null, correct: false, outcome: "truncated" };
  const recorded = reread && formatOf(trial) !== CUSTOM ? undefined : trial.recorded;
  const answer = recorded?.answer === undefined ? read(trial) : recorded.answer;
  const correct = recorded?.correct ?? sameAnswer(answer, trial.gold, equalityOf(trial));
  return { answer, correct, outcome: answer === null ? "unparsed" : "answered" };
}
