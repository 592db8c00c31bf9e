import { openingBlock } from "../base/thinking.js";

/**
 * The stop rule of every engine. It returns the reply, cut where the earliest-ending pattern ends, or nothing while
 * no pattern matches. A think block that opens the reply is passed over.
 * It looks only at text, so it gives one reply however that text was split into tokens.
 */
export function stopRule(patterns: readonly string[]): (text: string) => string | undefined {
  const expressions = patterns.map((pattern) => new RegExp(pattern, "i"));
  return (whole) => {
    const thinking = openingBlock(whole);
    const text = whole.slice(thinking.length);
    const ends = expressions.flatMap((expression) => {
      const match = expression.exec(text);
      return match ? [match.index + match[0].length] : [];
    });
    return ends.length > 0 ? thinking + text.slice(0, Math.min(...ends)) : undefined;
  };
}

// Trying the rule costs the whole text's length. Past this many characters it is tried as the text grows by a share,
// which costs the same for every token.
const CLOSELY_WATCHED = 256;
const GROWTH = 1 / 64;

export interface Cut {
  reply: string;
  /** How many places had been reached when the rule first fired. */
  places: number;
}

/** The stop rule over a growing text, tried at given places in it, such as the ends of tokens. */
export class GrowingStop {
  readonly #stop: ReturnType<typeof stopRule> | undefined;
  /** Those since the rule last found nothing. */
  #places: number[] = [];
  #passed = 0;
  #due = 0;

  constructor(patterns: readonly string[]) {
    this.#stop = patterns.length > 0 ? stopRule(patterns) : undefined;
  }

  /** The cut, once it is known. `places` are those that the text has gained. */
  cutOf(text: string, places: number[]): Cut | undefined {
    if (!this.#stop) return undefined;
    for (const place of places) {
      this.#places.push(place);
      if (place < this.#due) continue;
      const cut = this.lastCutOf(text);
      if (cut) return cut;
      this.#passed += this.#places.length;
      this.#places = [];
      this.#due = place < CLOSELY_WATCHED ? 0 : place * (1 + GROWTH);
    }
    return undefined;
  }

  /** The same for a text that will grow no more. */
  lastCutOf(text: string): Cut | undefined {
    const [places, cutAt] = [this.#places, (place?: number) => this.#stop?.(text.slice(0, place))];
    if (places.length === 0 || cutAt(places.at(-1)) === undefined) return undefined;
    // Of two patterns, the one that fired first wins.
    const first = places.findIndex((place) => cutAt(place) !== undefined);
    return { reply: cutAt(places[first]) as string, places: this.#passed + first + 1 };
  }
}
