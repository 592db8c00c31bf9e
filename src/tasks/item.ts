export interface Item {
  id: string;
  question: string;
  /** The gold answer: a normalised number, or an option's letter. */
  answer: string;
  /** What the question is about. Items that share one are not independent. */
  context?: string;
  /** The options' texts, without their letters. */
  options?: string[];
  /** The gold steps, up to but without the answer statement. */
  reasoning?: string;
}
