import type { Settings } from "../../run/spec/spec.js";
import type { StoredModel } from "../../store/manifest.js";

/** A guess, until the folder holds replies to measure. Think blocks run from hundreds of tokens to many thousands. */
const USUAL_THINKING_TOKENS = 2000;
/** Only its chat template tells whether a model thinks, and that comes with the weights. */
const THINKING_NAME = /qwen3(?!.*(?:base|instruct|coder))|qwq|\br1\b|smollm3(?!.*base)|think|reasoning/i;

export interface ThinkingForecast {
  /** In each think block. Missing if the model will not think. */
  tokens?: number;
  /** The length is the mean of the folder's earlier replies. */
  measured: boolean;
  /** Whether the model thinks was judged from its name alone. */
  byName: boolean;
}

/** `known` is what the folder records of the model, and `lengths` are those of its think blocks there. */
export function forecastThinking(
  source: string,
  known: StoredModel | undefined,
  lengths: number[],
  { chat, thinking, thinkingTokens }: Settings,
): ThinkingForecast {
  const byName = !known && chat !== "off" && thinking === "auto";
  const asked = chat !== "off" && thinking === "on";
  const thinks = known ? known.thinking : byName ? THINKING_NAME.test(source.split("/").slice(-2).join("/")) : asked;
  if (!thinks) return { measured: false, byName };
  const mean = Math.round(lengths.reduce((sum, length) => sum + length, 0) / lengths.length);
  return { tokens: mean || Math.min(USUAL_THINKING_TOKENS, thinkingTokens), measured: mean > 0, byName };
}
