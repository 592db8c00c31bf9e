import { assertionsIn, type Span } from "./assertions.js";
import { negateSentence } from "./sentence.js";

function negateSpans(text: string, spans: Span[], negate = negateSentence): string {
  const pieces = spans.map(
    ({ start, end }, at) => text.slice(spans[at - 1]?.end ?? 0, start) + negate(text.slice(start, end)),
  );
  return pieces.join("") + text.slice(spans.at(-1)?.end ?? 0);
}

/** Negates the last third of the assertions, rounded up. Text with no assertion comes back unchanged. */
export function negateLastThird(reasoning: string, negate?: (sentence: string) => string): string {
  const assertions = assertionsIn(reasoning);
  return negateSpans(reasoning, assertions.slice(Math.floor((assertions.length * 2) / 3)), negate);
}

/** Negates the last assertion of one step. A step with no assertion comes back unchanged. */
export function negateOne(step: string): string {
  return negateSpans(step, assertionsIn(step).slice(-1));
}
