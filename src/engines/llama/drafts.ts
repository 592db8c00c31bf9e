import type { Tokens } from "../local/messages.js";

export interface Draft {
  tokens: number[];
  /** For each token, the chance that it and all before it are right. */
  chances: number[];
  /** How many tokens before the draft matched the text that it was taken from. */
  matched: number;
}

export const NO_DRAFT: Draft = { tokens: [], chances: [], matched: 0 };

/** A longer match says no more. */
const LONGEST_MATCH = 32;
const REMEMBERED_REPLIES = 64;
/** Of a remembered prompt, enough to tell one question's ending from another's. */
const REMEMBERED_PROMPT_TOKENS = LONGEST_MATCH;

function matchLength(text: Tokens, source: Tokens, end: number): number {
  let length = 0;
  while (length < LONGEST_MATCH && length < end && source[end - 1 - length] === text[text.length - 1 - length])
    length++;
  return length;
}

const bucketOf = (matched: number) => Math.round(2 * Math.log2(Math.min(matched, LONGEST_MATCH)));

/**
 * Guesses how a reply goes on, from the latest place where its last tokens stood before: in its own prompt and text, or
 * in a recent reply, since an item's arms mostly answer alike. It learns how far a match of each length can be trusted.
 */
export class Drafter {
  readonly #replies: Tokens[] = [];
  readonly #record = Array.from({ length: bucketOf(LONGEST_MATCH) + 1 }, (_, bucket) => ({
    right: 1 + bucket * 0.8,
    tried: 10,
  }));

  remember(prompt: Tokens, reply: Tokens): void {
    this.#replies.push([...prompt.slice(-REMEMBERED_PROMPT_TOKENS), ...reply]);
    if (this.#replies.length > REMEMBERED_REPLIES) this.#replies.shift();
  }

  /** `text` is the prompt and the reply so far. */
  draft(text: Tokens, most: number): Draft {
    let best = { source: text, end: 0, matched: 0 };
    for (const source of [...this.#replies, text]) {
      for (let end = 1; end < source.length; end++) {
        const matched = matchLength(text, source, end);
        if (matched > 0 && matched >= best.matched) best = { source, end, matched };
      }
    }
    const { source, end, matched } = best;
    if (matched === 0) return NO_DRAFT;

    const tokens = source.slice(end, end + most);
    // A match that runs into the text's own end is a loop, and goes round again.
    for (let index = 0; source === text && tokens.length < most; index++) tokens.push(tokens[index] as number);
    let chance = 1;
    const chances = tokens.map((_, index) => {
      const { right, tried } = this.#recordOf(matched + index);
      chance *= right / tried;
      return chance;
    });
    return { tokens, chances, matched };
  }

  /** `given` is what the model went on with, as far as the draft held and one more. */
  learn({ tokens, matched }: Draft, given: Tokens): void {
    for (const [index, token] of given.slice(0, tokens.length).entries()) {
      const record = this.#recordOf(matched + index);
      record.tried++;
      if (token === tokens[index]) record.right++;
    }
  }

  #recordOf(matched: number) {
    return this.#record[bucketOf(matched)] as { right: number; tried: number };
  }
}
