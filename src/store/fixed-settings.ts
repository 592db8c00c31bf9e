import { isDeepStrictEqual } from "node:util";
import type { Manifest } from "./manifest.js";

export function differences(before: Record<string, unknown>, now: Record<string, unknown>, when = "now"): string[] {
  return Object.keys({ ...before, ...now })
    .filter((key) => !isDeepStrictEqual(before[key], now[key]))
    .map((key) => `${key} ${before[key] ?? "unset"} (${when} ${now[key] ?? "unset"})`);
}

/** What must be the same for all the trials in a folder. */
export function fixedSettings(spec: Manifest["spec"], models: Manifest["models"]) {
  const { seed, placement, chat, thinking, maxTokens, thinkingTokens, rewriter, prompts } = spec;
  const wording = Object.entries(prompts).map(([key, text]) => [`prompts.${key}`, JSON.stringify(text)]);
  return {
    "--seed": seed,
    "--placement": placement,
    "--chat": chat,
    "--thinking": thinking,
    "--max-tokens": maxTokens,
    "a thinking limit of": models.some((model) => model.thinking) ? thinkingTokens : undefined,
    "--temperature": spec.temperature,
    "--top-p": spec.topP,
    "--top-k": spec.topK,
    "--rewriter": rewriter,
    ...Object.fromEntries(wording),
  };
}
