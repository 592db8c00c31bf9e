import { isDeepStrictEqual } from "node:util";
import type { SamplingSettings } from "../engines/engine.js";
import type { Manifest, StoredModel } from "./manifest.js";

export function differences(before: Record<string, unknown>, now: Record<string, unknown>, when = "now"): string[] {
  return Object.keys({ ...before, ...now })
    .filter((key) => !isDeepStrictEqual(before[key], now[key]))
    .map((key) => `${key} ${before[key] ?? "unset"} (${when} ${now[key] ?? "unset"})`);
}

type Asked = Partial<SamplingSettings>;

/** A value that changes nothing is as good as none, so that both find the same folder and trials. */
export const askedSampling = ({ temperature, topP, topK }: Asked): Asked => ({
  temperature: temperature || undefined,
  topP: topP === 1 ? undefined : topP,
  topK,
});

export function samplingFlags(asked: Asked) {
  const { temperature, topP, topK } = askedSampling(asked);
  return { "--temperature": temperature, "--top-p": topP, "--top-k": topK };
}

/** How a model's reasoning is drawn: as the settings ask, or else by its own default. Nothing means greedily. */
export const samplingOf = (spec: Asked, model?: Pick<StoredModel, "sampling">): SamplingSettings | undefined =>
  spec.temperature ? { ...askedSampling(spec), temperature: spec.temperature } : model?.sampling;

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
    ...samplingFlags(spec),
    "--rewriter": rewriter,
    ...Object.fromEntries(wording),
  };
}
