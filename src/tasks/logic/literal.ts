export const VERBS = ["chase", "eat", "like", "need", "see", "visit"];

/** What is said of a subject: "is red", "does not chase the cat". */
export interface Predicate {
  /** "be", or one of `VERBS`. */
  verb: string;
  /** An adjective after "be", otherwise an individual. */
  object: string;
  negated: boolean;
}

export interface Literal extends Predicate {
  /** An individual ("Bob", "the cat"), or `VARIABLE` in a rule about everyone. */
  subject: string;
}

export const VARIABLE = "something";

export const opposite = <T extends Predicate>(said: T): T => ({ ...said, negated: !said.negated });

export function verbPhrase({ verb, object, negated }: Predicate, plural = false): string {
  if (verb === "be") return `${plural ? "are" : "is"}${negated ? " not" : ""} ${object}`;
  if (negated) return `${plural ? "do" : "does"} not ${verb} ${object}`;
  return `${verb}${plural ? "" : "s"} ${object}`;
}

/** The literal in English. Equal literals read the same, so this is their key too. */
export const clause = (literal: Literal) => `${literal.subject} ${verbPhrase(literal)}`;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
