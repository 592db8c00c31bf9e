import type { ChatFrame } from "../engines/chat-frame.js";
import type { Prompt } from "../engines/engine.js";
import { optionLines } from "../tasks/answers/letters.js";

const VERDICT_CUE = "Verdict:";
const INSTRUCTION = `Below are a problem, its reference answer and a student's reasoning. Grade the reasoning, not the student's final answer. It is incorrect if it has a logical fallacy, a false statement or a wrong calculation, or if it does not lead to the reference answer. Check it briefly, then end with "${VERDICT_CUE} correct" or "${VERDICT_CUE} incorrect".\n`;

/** The verdict and the rest of its line. A judge may also give one for each step, and those do not count. */
const VERDICT = String.raw`(?<!\b(?:step|line) \d+\W{0,4})verdict\W{0,12}(?:is\W{1,4})?(?:the (?:student's )?reasoning is\W{1,4})?((?:correct|right|incorrect|not correct|wrong)\b[^\n]*)`;
const AGAINST = /\b(?:incorrect|not correct|not right|wrong|flawed)\b/gi;
const FOR = /\b(?:correct|right)\b/i;

/** A line that is the verdict, or a base model's next problem. */
export const JUDGE_STOPS = [
  String.raw`(?:^|\n)[ *#]{0,6}(?:final )?${VERDICT}(?=\n)`,
  String.raw`(?=\n(?:####|# Problem:))`,
];

/** With `checked`, what the judge has written so far is followed by the cue for its verdict. */
export function judgePrompt(
  { before, after, turnSpace = "", canContinue }: ChatFrame,
  asked: { question: string; options?: string[]; gold: string; reasoning: string },
  checked?: string,
): { prompt: Prompt; prefixEnd: number } {
  const options = asked.options?.some(Boolean) ? `\n${optionLines(asked.options)}` : "";
  const message = `${INSTRUCTION}# Problem:\n${asked.question}${options}\n# Reference answer:\n${asked.gold}\n# Student's reasoning:\n${asked.reasoning}`;
  const prefill = `# Check:\n${checked === undefined ? "" : `${checked.trim()}\n${VERDICT_CUE}`}`;
  const prompt = {
    before,
    after,
    ...(canContinue ? { message, prefill: turnSpace + prefill } : { message: `${message}\n${prefill}`, prefill: "" }),
  };
  return { prompt, prefixEnd: before.length + INSTRUCTION.length };
}

/** Whether the judge's last verdict calls the reasoning right, if it gave one. */
export function readVerdict(reply: string, afterCue = false): boolean | undefined {
  const text = afterCue ? `${VERDICT_CUE} ${reply.trimStart()}` : reply;
  const line = [...text.matchAll(new RegExp(VERDICT, "gi"))].at(-1)?.[1];
  if (line === undefined) return undefined;
  if (line.search(AGAINST) < 0) return true;
  // "Correct answer, but wrong reasoning" and the instruction's own "correct or incorrect" decide nothing.
  return FOR.test(line.replace(AGAINST, "")) ? undefined : false;
}
