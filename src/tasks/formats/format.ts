import type { Random } from "../../base/random.js";
import { spokenPart, thoughtOf } from "../../base/thinking.js";
import type { Corruption } from "../corruption/corruption.js";
import type { Asked, Item } from "../item.js";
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
  /** A bare answer, spelt as `read` would spell it. */
  normalise(written: string): string;
  /** Whether `read` could ever give this gold answer. */
  accepts(gold: string): boolean;
  /** Whether two spellings are one answer. Not needed where `read` gives each answer one spelling. */
  equal?: Equality;
  /** Answers that a gold answer stands for, though they do not equal it. */
  aliasesOf?(gold: string): string[];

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

export type Equality = (first: string, second: string) => boolean;

export const answerIn = (format: AnswerFormat, reply: string, asked: Asked) => format.read(spokenPart(reply), asked);

/** `thinking` says that the reply began inside a think block. */
export const answerOf = (format: AnswerFormat, trial: Asked & { reply: string; thinking?: boolean }) =>
  answerIn(format, trial.thinking ? thoughtOf(trial.reply).rest : trial.reply, trial);

/** Null is "no answer", which is the same only as itself. */
export const sameAnswer = (first: string | null, second: string | null, equal?: Equality) =>
  first === second || (first !== null && second !== null && equal?.(first, second) === true);

export const spellingsOf = ({ answer, aliases = [] }: Pick<Item, "answer" | "aliases">) => [answer, ...aliases];

export const isAmong = (answer: string, spellings: string[], equal?: Equality) =>
  spellings.some((spelling) => sameAnswer(answer, spelling, equal));

/** The format's equality for one item, under which the gold answer and its aliases are one answer. */
export function equalityFor(
  { equal, aliasesOf }: AnswerFormat,
  gold: string,
  aliases: string[] = [],
): Equality | undefined {
  const right = [gold, ...aliases, ...(aliasesOf?.(gold) ?? [])];
  if (right.length === 1) return equal;
  return (first, second) =>
    sameAnswer(first, second, equal) || (isAmong(first, right, equal) && isAmong(second, right, equal));
}
