import { stopRule } from "../stop.js";

// Trying the rule costs the whole text's length. Past this many characters it is tried as the text grows by a share.
const CLOSELY_WATCHED = 2048;
const GROWTH = 1 / 128;

/**
 * The stop rule over a growing text. A pattern that looks ahead can match a text and not its continuation, so the
 * rule is tried at places that the text alone decides, and not where chunks happen to end.
 */
export class StreamedStop {
  readonly #stop: (text: string) => string | undefined;
  #cleared = 0;

  constructor(patterns: string[]) {
    this.#stop = stopRule(patterns);
  }

  /** The reply, if the rule has fired in the text so far. */
  cutOf(text: string): string | undefined {
    for (;;) {
      const close = this.#cleared < CLOSELY_WATCHED;
      const end = this.#cleared + (close ? 1 : Math.floor(this.#cleared * GROWTH));
      if (end > text.length) return undefined;
      const cut = close ? this.#firstCut(text, end) : this.finalCutOf(text.slice(0, end));
      if (cut !== undefined) return cut;
      this.#cleared = end;
    }
  }

  /** The same for a text that will grow no more. */
  finalCutOf(text: string): string | undefined {
    const cut = this.#stop(text);
    return cut === undefined ? undefined : (this.#firstCut(text, text.length) ?? cut);
  }

  /** Tries after each character that is not a letter, which is about where tokens end. */
  #firstCut(text: string, end: number): string | undefined {
    for (let length = this.#cleared + 1; length <= end; length++) {
      const cut = /[a-z]/i.test(text.charAt(length - 1)) ? undefined : this.#stop(text.slice(0, length));
      if (cut !== undefined) return cut;
    }
    return undefined;
  }
}
