import { digest } from "../base/digest.js";

/** What a trial records of its item's wording. */
export interface Asked {
  /** With its context, if it has one. */
  question: string;
  options?: string[];
  /** The same for items that share a context. */
  cluster?: string;
}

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
