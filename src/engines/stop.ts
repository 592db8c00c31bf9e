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
