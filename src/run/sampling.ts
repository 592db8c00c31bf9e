import { DocotError } from "../base/errors.js";
import type { ChatFrame } from "../engines/chat-frame.js";
import type { SamplingSettings } from "../engines/engine.js";
import { askedSampling, differences, samplingFlags } from "../store/fixed-settings.js";
import type { StoredModel } from "../store/manifest.js";
import { ANOTHER_FOLDER } from "./open-manifest.js";
import type { Settings } from "./spec/spec.js";

/** What the makers of DeepSeek-R1, Qwen3 and SmolLM3 all advise. */
const USUAL: SamplingSettings = { temperature: 0.6, topP: 0.95 };

const overruled = (own: SamplingSettings, { temperature, topP, topK }: Settings) =>
  askedSampling({ temperature: temperature ?? own.temperature, topP: topP ?? own.topP, topK: topK ?? own.topK });

/** With no temperature given, a thinking model is sampled, since it may loop if it is decoded greedily. */
export function defaultSampling(spec: Settings, frame: ChatFrame, recommended = USUAL): SamplingSettings | undefined {
  if (spec.temperature !== undefined || !frame.thinking) return undefined;
  return { ...overruled(recommended, spec), temperature: recommended.temperature };
}

/** A model goes on as its folder began it. This refuses flags that say otherwise. */
export function requireSameSampling(spec: Settings & { out: string }, { name, sampling }: StoredModel): void {
  const changed = sampling ? differences(samplingFlags(sampling), samplingFlags(overruled(sampling, spec))) : [];
  if (changed.length > 0)
    throw new DocotError(`${spec.out} holds trials of ${name} sampled with ${changed.join(", ")}.`, ANOTHER_FOLDER);
}

/** For a thinking model that was given no temperature. `begun` is how its folder has it sampled. */
export function samplingNotice(name: string, begun: SamplingSettings | undefined): string {
  if (!begun) return `${name} goes on greedily, as this folder began it. To have it sampled, give another --out.`;
  const flags = Object.entries(samplingFlags(begun)).flatMap((flag) => (flag[1] ? flag : []));
  return `${name} is sampled with ${flags.join(" ")}, since thinking models may otherwise loop. --temperature 0 makes it greedy.`;
}
