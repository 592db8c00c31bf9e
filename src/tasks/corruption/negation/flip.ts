import { type Auxiliary, auxiliary, baseOfThird, inflect, isParticiple, listedVerb, type Tense } from "./verbs.js";
import { isAdverb, type Word } from "./words.js";

/** Puts `text` in place of the words `from` to `to`, both included. */
export interface Edit {
  from: number;
  to: number;
  text: string;
}

const AFTER_NEGATION = new Map(Object.entries({ any: "some", anything: "something", anyone: "someone", nor: "or" }));

export const swap = (at: number, text: string): Edit => ({ from: at, to: at, text });

/** Mends the words that needed the negation just removed: "any", "nor", a last "either". Undefined if it cannot. */
export function withoutNegation(texts: string[], edit: Edit): Edit[] | undefined {
  const rest = texts.slice(edit.to + 1);
  const stop = rest.findIndex((word) => /^(?:[,;:]|but|because|since|as|so|and|if|whether|that)$/.test(word));
  const scope = stop < 0 ? rest : rest.slice(0, stop);
  const contrast = /^(?:, )?(?:but (?:rather|instead|also|a|an|on|about|to|by)|nor|only|just|let alone)\b/;
  if (stop >= 0 && contrast.test(rest.slice(stop).join(" "))) return undefined;
  if (/\b(?:at all|yet|anymore|ever|even)\b|^(?:only|just)\b/.test(scope.join(" "))) return undefined;
  const mends = scope.flatMap((word, at) => {
    const positive = word === "either" && at === scope.length - 1 ? "too" : AFTER_NEGATION.get(word);
    return positive ? swap(edit.to + 1 + at, positive) : [];
  });
  return [edit, ...mends];
}

const DO: Record<Tense, string> = { base: "do", third: "does", past: "did" };
const TENSES = new Map(Object.entries(DO).map(([tense, verb]) => [verb, tense as Tense]));
const POSITIVES = new Map(
  Object.entries({ no: "some", nothing: "something", nobody: "somebody", none: "some", neither: "either" }),
);
const NO_VERB = /^(?:because|since|as|so|and|but|either|in|if|[^a-z].*)$/;
/** Adverbs that read badly after "not", and add nothing to what is asserted. */
const DISPENSABLE = /^(?:also|still|indeed|already|definitely|certainly|potentially|therefore|thus|then)$/;

/** "has no teeth", "is neither red nor big": the negation is in what follows the verb. */
function negativeComplement(texts: string[], verb: number): number | undefined {
  const at = texts.findIndex((word, index) => index > verb && !isAdverb(word) && !isParticiple(word) && word !== "be");
  return POSITIVES.has(texts[at] ?? "") ? at : undefined;
}

function flipComplement(texts: string[], at: number): Edit[] | undefined {
  const pair = `${texts[at]} ${texts[at + 1]}`;
  const phrase = { "no longer": "still", "no one": "someone", "no more": "more", "no less": "less" }[pair];
  return withoutNegation(
    texts,
    phrase ? { from: at, to: at + 1, text: phrase } : swap(at, POSITIVES.get(texts[at] ?? "") ?? ""),
  );
}

function addDo(texts: string[], at: number): Edit[] {
  const word = texts[at] ?? "";
  const { base, tense } = listedVerb(word) ?? { base: baseOfThird(word), tense: "third" };
  const from = at > 1 && isAdverb(texts[at - 1] ?? "") && !/^(?:all|both)$/.test(texts[at - 1] ?? "") ? at - 1 : at;
  const adverb = from < at && !DISPENSABLE.test(texts[from] ?? "") ? `${texts[from]} ` : "";
  return [{ from, to: at, text: `${DO[tense]} not ${adverb}${base}` }];
}

function removeNot(texts: string[], at: number, not: number, { verb, subject }: Auxiliary): Edit[] | undefined {
  const tense = TENSES.get(verb);
  const next = texts.findIndex((word, index) => index > not && !isAdverb(word));
  // An emphatic "does" stays where it has no verb, or two: "does not see or chase".
  const shared = texts.some(
    (word, index) => index > next && word === "or" && listedVerb(texts[index + 1] ?? "")?.tense === "base",
  );
  const lexical = texts[next];
  const inflected = tense && lexical && !shared && !NO_VERB.test(lexical) && inflect(lexical, tense);
  if (inflected) {
    return withoutNegation(texts, { from: at, to: next, text: [...texts.slice(not + 1, next), inflected].join(" ") });
  }
  // "may not be" is denied by "must be", not by "may be".
  const positive = /^(?:may|might)$/.test(verb) ? "must" : verb;
  return withoutNegation(texts, { from: at, to: not, text: subject ? `${subject} ${positive}` : positive });
}

function neitherNor(texts: string[], either: number): Edit[] | undefined {
  const or = texts.indexOf("or", either);
  const simple =
    or === texts.lastIndexOf("or") &&
    !texts.slice(either, or + 4).some((word) => auxiliary(word) ?? /^(?:,|not)$/.test(word));
  return or > 0 && simple ? [swap(either, "neither"), swap(or, "nor")] : undefined;
}

function addNot(texts: string[], at: number, { verb, subject }: Auxiliary): Edit[] | undefined {
  const next = texts.slice(at + 1).find((word) => !isAdverb(word)) ?? "";
  if (/^(?:has|have|had)$/.test(verb) && !isParticiple(next)) return addDo(texts, at);
  if (TENSES.has(verb) && listedVerb(next)?.tense !== "base") return addDo(texts, at);
  // "may or may not" has no plain negation.
  if (next === "or") return undefined;
  if (next === "some" && texts[at - 1] === "there") return [swap(texts.indexOf("some", at), "no")];
  const either = texts.slice(0, at + 4).indexOf("either", at);
  if (either >= 0)
    return /^(?:is|are|was|were)$/.test(verb) && either === at + 1 ? neitherNor(texts, either) : undefined;
  const negative = /^(?:can|may|might|must)$/.test(verb) ? "cannot" : `${verb} not`;
  const to = DISPENSABLE.test(texts[at + 1] ?? "") ? at + 1 : at;
  return [{ from: at, to, text: subject ? `${subject} ${negative}` : negative }];
}

/** Negates the verb at `at`, or removes its negation. Undefined if the result might not be grammatical. */
export function flipVerb(clause: Word[], at: number): Edit[] | undefined {
  const texts = clause.map((word) => word.text);
  const word = texts[at] ?? "";
  if (texts[at - 1] === "never") return withoutNegation(texts, swap(at - 1, "sometimes"));
  const helper = auxiliary(word);
  if (helper?.negated) return removeNot(texts, at, at, helper);
  const next = texts.findIndex((each, index) => index > at && !isAdverb(each));
  if (helper && texts[next] === "not") return removeNot(texts, at, next, helper);
  if (helper && texts[next] === "never") return withoutNegation(texts, swap(next, "sometimes"));
  const negative = negativeComplement(texts, at);
  if (negative !== undefined) return flipComplement(texts, negative);
  return helper ? addNot(texts, at, helper) : addDo(texts, at);
}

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
