import { type Edit, withoutNegation } from "./edit.js";
import type { Word } from "./words.js";

const SUBJECTS = new Map(
  Object.entries({
    "not all": "all",
    "not every": "every",
    "not everyone": "everyone",
    "no one": "someone",
    all: "not all",
    every: "not every",
    everyone: "not everyone",
    everything: "not everything",
    none: "some",
    "neither of": "one of",
    no: "some",
    nobody: "somebody",
    nothing: "something",
    neither: "either",
  }),
);

/** "All" and "no" are negated where they stand: "no cat is not red" would be a double negation. */
export function flipSubject(clause: Word[]): Edit[] | undefined {
  const texts = clause.map((word) => word.text);
  const to = SUBJECTS.has(`${texts[0]} ${texts[1]}`) ? 1 : 0;
  const text = SUBJECTS.get(texts.slice(0, to + 1).join(" "));
  if (text === undefined) return undefined;
  return text.startsWith("not ") ? [{ from: 0, to, text }] : withoutNegation(texts, { from: 0, to, text });
}
