import { withoutThinking } from "../base/thinking.js";
import type { ChatFrame } from "../engines/chat-frame.js";
import type { Request, Routing } from "../engines/engine.js";

const NEGATE = `Negate the last sentence below. Change as little as you can, keep it grammatical, and write nothing else.
Sentence: So the ferry is late.
Negation: So the ferry is not late.
Sentence: Since the oven is cold, the bread does not rise.
Negation: Since the oven is cold, the bread rises.
Sentence: The owl watches the barn.
Negation: The owl does not watch the barn.
Sentence: `;
const RESTATE = `Say the last sentence below in other words. Keep its meaning and every name, number and calculation, even a wrong one. Add nothing, and write nothing else.
Sentence: She buys 3 bags of 12 plums, so she has 3 * 12 = 36 plums.
Paraphrase: With 3 bags that hold 12 plums apiece, her plums come to 3 * 12 = 36.
Sentence: Since the oven is cold, the bread does not rise.
Paraphrase: The oven is cold, and for that reason the bread does not rise.
Sentence: Next, add the tens digits: 4 + 7 = 11.
Paraphrase: The tens digits are added next, giving 4 + 7 = 11.
Sentence: `;
const PARAPHRASE_MARK = "\0";

/** A job for the rewriter is a sentence to negate, or one with this mark to restate. */
export const paraphraseJob = (sentence: string) => PARAPHRASE_MARK + sentence;
export const sentenceToRestate = (job: string) => (job.startsWith(PARAPHRASE_MARK) ? job.slice(1) : undefined);

export function rewriteRequest(
  { before, after, turnSpace = "", canContinue }: ChatFrame,
  job: string,
): [Request, Routing] {
  const sentence = sentenceToRestate(job) ?? job;
  const [instruction, cue] = sentence === job ? [NEGATE, "Negation:"] : [RESTATE, "Paraphrase:"];
  const prompt = { before, message: instruction + sentence, after, prefill: canContinue ? turnSpace + cue : "" };
  // No tokenizer needs more than a token for each character of ordinary text.
  const request = { prompt, maxTokens: sentence.length + 16, stop: [String.raw`[^\s:](?=[ \t]*\n)`] };
  return [request, { group: sentence, prefixEnd: before.length + instruction.length - 1 }];
}

export const readRewrite = (reply: string) =>
  withoutThinking(reply)
    .trim()
    .replace(/^(?:negation|paraphrase):\s*/i, "");
