import { digest } from "../base/digest.js";
import type { StoredTrial } from "../store/trial.js";

export type Asked = Pick<StoredTrial, "question" | "guessed" | "options" | "cluster">;

/** What a trial records of its item's wording. */
export function askedOf({
  context,
  question,
  options,
}: {
  context?: string;
  question: string;
  options?: string[];
}): Asked {
  return context ? { question: `${context}\n${question}`, options, cluster: digest(context) } : { question, options };
}
