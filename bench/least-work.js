import { sum } from "simple-statistics";
import { commonPrefix } from "../dist/base/common-prefix.js";

const HEADING = "# Reasoning:\n";
const positions = (from, to) => ((from + to - 1) * (to - from)) / 2;

/**
 * What any engine must evaluate for these trials, and how deep on average: the prefix tree of their prompts, with the
 * reasoning of `repeat` counted afresh, as the method asks.
 */
export function leastWork(trials, vocabulary, replyTokens) {
  const tokenize = (text) => vocabulary.tokenize({ before: text, message: "", after: "", prefill: "" });
  const asked = trials.filter(({ prompt }) => prompt !== null).map((one) => ({ ...one, tokens: tokenize(one.prompt) }));
  const spans = asked.map(({ arm, prompt, tokens }, index) => {
    const earlier = asked.slice(0, index).filter((other) => other.arm !== "repeat");
    const from =
      arm === "repeat"
        ? tokenize(prompt.slice(0, prompt.lastIndexOf(HEADING) + HEADING.length)).length
        : Math.max(0, ...earlier.map((other) => commonPrefix(tokens, other.tokens)));
    return [from, tokens.length];
  });
  const replies = asked.map(({ tokens, reply }) => [tokens.length, tokens.length + tokenize(reply).length]);
  const count = (some) => sum(some.map(([from, to]) => to - from));
  const depth = (some) => sum(some.map(([from, to]) => positions(from, to))) / count(some);
  return { promptTokens: count(spans), promptDepth: depth(spans), replyTokens, replyDepth: depth(replies) };
}
