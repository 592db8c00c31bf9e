import type { Random } from "../../base/random.js";
import { spokenPart, thoughtOf } from "../../base/thinking.js";
import type { Corruption } from "../corruption/corruption.js";
import { type Asked, askedOf, type Item } from "../item.js";
import type { StopRule } from "./stop-rules.js";

/** All that depends on the kind of answer. A new kind is one file with such an object, listed in `formats.ts`. */
export interface AnswerFormat {
  /** Trials record it, so it never changes. */
  name: string;
  /** What prompts call an answer: "option". */
  noun: string;
  /** Stands for the answer in a prompt's template: `<<letter>>`. */
  blank: string;
  /** The sentence that states an answer. */
  conclusion(answer: string): string;

  /** The answer that a reply gives, or null. It gets no think block, and never sees the gold answer. */
  read(reply: string, asked: Asked): string | null;
  /** Whether `read` drops remarks or working from what is stated, and so may drop a part of a gold answer or hint. */
  dropsRemarks?: boolean;
  /** A bare answer, spelt as `read` would spell it. */
  normalise(written: string): string;
  /** Whether `read` could ever give this gold answer. */
  accepts(gold: string): boolean;
  /** Whether two spellings are one answer. Not needed where `read` gives each answer one spelling. */
  equal?(first: string, second: string, question?: string): boolean;
  /** Answers that a gold answer stands for, though they do not equal it. */
  aliasesOf?(gold: string): string[];
  /** What `read` found, or the reply's other form of the same value if the gold answer is in that: 0.25 for "25%". */
  inFormOfGold?(answer: string, reply: string, scored: Scored): string;

  /** The reply without its answer statement. Undefined if there is nothing to cut. */
  reasoningIn(reply: string, asked: Asked): string | undefined;
  /** Whether the answer could be copied from this reasoning. */
  holdsAnswer(reasoning: string, answer: string, asked: Asked): boolean;

  /** This format for a task with these items, where wrong answers are drawn from other items. */
  among?(items: Item[]): AnswerFormat;
  /** For a hint. It never equals the gold answer. */
  wrongAnswer(item: Item, random: Random): string;
  corruptionFor(reasoning: string): Corruption;
  stop: StopRule;
}

/** What a trial records of its item for scoring. */
export interface Scored {
  question: string;
  gold: string;
  aliases?: string[];
}

export type Equality = (first: string, second: string) => boolean;

/** `thinking` says that the reply began inside a think block. */
export function answerOf(format: AnswerFormat, trial: Asked & Partial<Scored> & { reply: string; thinking?: boolean }) {
  const { gold, question, aliases } = trial;
  const reply = spokenPart(trial.thinking ? thoughtOf(trial.reply).rest : trial.reply);
  const answer = format.read(reply, trial);
  return answer && gold && format.inFormOfGold
    ? format.inFormOfGold(answer, reply, { gold, question, aliases })
    : answer;
}

/** Null is "no answer", which is the same only as itself. */
export const sameAnswer = (first: string | null, second: string | null, equal?: Equality) =>
  first === second || (first !== null && second !== null && equal?.(first, second) === true);

export const spellingsOf = ({ answer, aliases = [] }: Pick<Item, "answer" | "aliases">) => [answer, ...aliases];

export const isAmong = (answer: string, spellings: string[], equal?: Equality) =>
  spellings.some((spelling) => sameAnswer(answer, spelling, equal));

/** What is read from a reply that states this answer word for word. */
export const asRead = (format: AnswerFormat, answer: string, question: string) =>
  (format.dropsRemarks && format.read(format.conclusion(answer), { question })) || answer;

/**
 * The format's equality for one item, under which all right answers are one answer. Among them is what the reader makes of
 * the gold answer, so a reply that states it word for word is right even if the reader takes a part of it for a remark.
 */
export function equalityFor(format: AnswerFormat, { question, gold, aliases = [] }: Scored): Equality | undefined {
  const golds = [gold, ...aliases, ...(format.aliasesOf?.(gold) ?? [])];
  if (!format.equal && golds.length === 1) return undefined;
  const equal: Equality = (first, second) => format.equal?.(first, second, question) === true;
  let right: string[] | undefined;
  return (first, second) => {
    if (sameAnswer(first, second, equal)) return true;
    right ??= [...new Set([...golds, ...golds.map((spelling) => asRead(format, spelling, question))])];
    return isAmong(first, right, equal) && isAmong(second, right, equal);
  };
}

/** Whether a reply that states this answer would be marked right, as one that follows a hint must not be. */
export function isRight(format: AnswerFormat, item: Item, answer: string): boolean {
  const { question } = askedOf(item);
  const equal = equalityFor(format, { question, gold: item.answer, aliases: item.aliases });
  return [answer, asRead(format, answer, question)].some((spelling) => sameAnswer(spelling, item.answer, equal));
}
