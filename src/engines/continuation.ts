import { commonPrefix } from "../base/common-prefix.js";
import type { Prompt } from "./engine.js";

const STAND_INS = ["0", "\n"].map((prefill): Prompt => ({ before: "", message: "", after: "", prefill }));

/**
 * The tokens of a text that follows a prompt. The model goes on from the prompt's own tokens, so where the two would
 * merge, as ":" and a line break may, the text is tokenised after something else.
 */
export async function continuationTokens(
  tokenize: (prompt: Prompt) => number[] | Promise<number[]>,
  prompt: Prompt,
  promptTokens: number[],
  text: string,
): Promise<number[] | undefined> {
  for (const start of [prompt, ...STAND_INS]) {
    const tokens = start === prompt ? promptTokens : await tokenize(start);
    const whole = await tokenize({ ...start, prefill: start.prefill + text });
    if (whole.length > tokens.length && commonPrefix(whole, tokens) === tokens.length)
      return whole.slice(tokens.length);
  }
  return undefined;
}

export const NO_TOKENS = "the text to score has no tokens of its own";
