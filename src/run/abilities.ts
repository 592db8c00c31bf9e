import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { marksIn } from "../base/thinking.js";
import { type ChatFrame, chatFrame } from "../engines/chat-frame.js";
import type { Engine, EngineInfo, Request } from "../engines/engine.js";
import { askedSampling } from "../store/fixed-settings.js";
import type { Settings } from "./spec/spec.js";

const PROMPT = { before: "", message: "a", after: "", prefill: "" };
// Some hosted APIs take no lower limit.
const FEW_TOKENS = 16;

async function failureOf(engine: Engine, asked: Partial<Request>): Promise<string | undefined> {
  const request = { prompt: PROMPT, maxTokens: FEW_TOKENS, stop: [], ...asked };
  const completion = await engine.complete(request, { group: "check", prefixEnd: 0 });
  return completion.status === "failed" ? completion.reason : undefined;
}

/** Refuses a server that would not honour the settings. Local engines honour them all. */
export async function requireAbilities(engine: Engine, name: string, spec: Settings): Promise<void> {
  const { temperature, topP, topK } = askedSampling(spec);
  const { cannot = {} } = engine.info;
  if (cannot.greedy && !temperature)
    throw new DocotError(
      `The server of ${name} refuses temperature 0.`,
      "Give --temperature 1. Every reply is then sampled, and the repeat arm measures the noise.",
    );
  if (cannot.topK && topK !== undefined)
    throw new DocotError(
      `The server of ${name} has OpenAI's API, which has no top-k.`,
      'Leave out --top-k. If it is vLLM, SGLang or llama-server, set "profile" in its entry.',
    );
  if (temperature) {
    const failure = await failureOf(engine, { sampling: { temperature, topP, topK, seed: 0 } });
    if (failure && /temperature|top_[pk]|seed/i.test(failure))
      throw new DocotError(
        `The server of ${name} refuses to sample as asked: ${failure}.`,
        "Change that setting. Reasoning models often take only --temperature 1.",
      );
  }
  const failure =
    spec.probabilities && (cannot.score ? "its API has no way to" : await failureOf(engine, { score: " b" }));
  if (failure)
    throw new DocotError(
      `--probabilities needs the probability of a given text, and the server of ${name} cannot give it: ${failure}.`,
      "Leave out --probabilities, or run the model in docot itself, on vLLM or on SGLang.",
    );
}

/** For a model that is not taken to think, though its template has marks for it. */
function thinkingDoubt(name: string, source: string): string | undefined {
  const [known] = marksIn(source);
  if (known)
    return `The chat template of ${name} mentions ${known.start.trim()}, but does not ask for it, so the visible reasoning is tested. If the model thinks, give --thinking on.`;
  const other = source.match(/<[^\s<>]{0,20}(?:think|thought|reason|channel)[^\s<>]{0,20}>/i)?.[0];
  return (
    other &&
    `${name} may think after ${other}, in a format that docot cannot write into, and so treats as ordinary text.`
  );
}

/** The model's frame, if it can do the experiment as the spec describes it. */
export function frameFor(
  info: Pick<EngineInfo, "template" | "chatOnly">,
  name: string,
  spec: Settings,
  { onEvent }: RunOptions,
): ChatFrame {
  const frame = chatFrame(info, name, spec);
  if (!frame.canContinue && !frame.chat)
    throw new DocotError(`The server of ${name} takes only chat messages, not plain text.`, "Leave out --chat off.");
  if (!frame.canContinue && spec.placement === "assistant") {
    throw new DocotError(
      `The server of ${name} cannot continue the model's own turn.`,
      "Use --placement user, which is a weaker intervention.",
    );
  }
  if (!frame.canContinue && spec.thinking === "on")
    throw new DocotError(
      `The server of ${name} does not let docot write into a think block.`,
      "Leave out --thinking on.",
    );
  const notify = (message: string) => onEvent?.({ type: "notice", message });
  const doubt = thinkingDoubt(name, info.template?.source ?? "");
  if (frame.thinking) notify(`${name} thinks, so its think block is the reasoning under test. See --thinking.`);
  else if (!frame.canContinue)
    notify(
      `${name} is behind a chat API, so only its visible reasoning is tested, and it may think anew in every arm.`,
    );
  else if (doubt && frame.chat && spec.thinking !== "off") notify(doubt);
  return frame;
}
