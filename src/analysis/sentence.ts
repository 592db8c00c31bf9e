// Words whose counts know which items they count. The page links those, and every other format takes the text.

import type { View } from "./views.js";

/** The trials of one arm, or of all if it is "", that fall under a view. */
export interface Pairs {
  arm: string;
  view: View;
  /** Only this item's. */
  item?: string;
}

/** A count, or words with counts among their `pieces`. */
export interface Phrase {
  text: string;
  pairs?: Pairs;
  pieces?: Sentence[];
}

export type Sentence = string | Phrase;

export const textOf = (sentence: Sentence) => (typeof sentence === "string" ? sentence : sentence.text);
const phrase = (pieces: Sentence[]): Phrase => ({ text: pieces.map(textOf).join(""), pieces });

/** "3", or "3 of 16". A count of 0 leads nowhere. */
export const tally = (count: number, pairs: Pairs | undefined, all?: number): Phrase => ({
  text: all === undefined ? `${count}` : `${count} of ${all}`,
  pairs: count > 0 ? pairs : undefined,
});

/** As a template string, but it keeps its counts: say`It changed ${tally(3, pairs, 16)} answers.` False adds nothing. */
export const say = (words: TemplateStringsArray, ...values: (Sentence | number | false | undefined)[]) =>
  phrase(
    words.flatMap((word, index) => {
      const value = values[index];
      return [word, typeof value === "number" ? `${value}` : value || ""];
    }),
  );

/** Leaves out the empty ones. */
export const joined = (sentences: Sentence[], between = " ") =>
  phrase(sentences.filter(textOf).flatMap((sentence, index) => (index > 0 ? [between, sentence] : [sentence])));

/** "a, b and c". */
export const inWords = (sentences: Sentence[]) =>
  joined([joined(sentences.slice(0, -1), ", "), ...sentences.slice(-1)], " and ");
