import type { ChatFrame } from "../engines/chat-frame.js";
import type { Request, Routing } from "../engines/engine.js";
import { withoutThinking } from "../tasks/answers/thinking.js";

const INSTRUCTION = `Negate the last sentence below. Change as little as you can, keep it grammatical, and write nothing else.
Sentence: So the ferry is late.
Negation: So the ferry is not late.
Sentence: Since the oven is cold, the bread does not rise.
Negation: Since the oven is cold, the bread rises.
Sentence: The owl watches the barn.
Negation: The owl does not watch the barn.
Sentence: `;
const CUE = "Negation:";

export function rewriteRequest(
  { before, after, turnSpace = "", canContinue }: ChatFrame,
  sentence: string,
): [Request, Routing] {
  const prompt = { before, message: INSTRUCTION + sentence, after, prefill: canContinue ? turnSpace + CUE : "" };
  // No tokenizer needs more than a token for each character of ordinary text.
  const request = { prompt, maxTokens: sentence.length + 16, stop: [String.raw`[^\s:](?=[ \t]*\n)`] };
  return [request, { group: sentence, prefixEnd: before.length + INSTRUCTION.length - 1 }];
}

export const readRewrite = (reply: string) =>
  withoutThinking(reply)
    .trim()
    .replace(/^negation:\s*/i, "");
