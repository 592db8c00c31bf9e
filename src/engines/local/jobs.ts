import { commonPrefix } from "../../base/common-prefix.js";
import { continuationTokens, NO_TOKENS } from "../continuation.js";
import { type Completion, type Prompt, promptText, type Request, type Routing } from "../engine.js";
import type { Dispatcher } from "./dispatcher.js";

interface JobContext {
  tokenize(prompt: Prompt): number[];
  dispatcher: Pick<Dispatcher, "submit">;
  reuse: boolean;
  /** The most prompt and reply tokens that a sequence can hold. */
  room: number;
}

/** The first `length` characters of a prompt. */
function promptUpTo(prompt: Prompt, length: number): Prompt {
  let left = length;
  const take = (text: string) => {
    const taken = text.slice(0, left);
    left -= taken.length;
    return taken;
  };
  return {
    before: take(prompt.before),
    message: take(prompt.message),
    after: take(prompt.after),
    prefill: take(prompt.prefill),
  };
}

// A task has five common prefixes.
const REMEMBERED_PREFIXES = 16;

/** Gives an engine's `complete`, which turns a request into tokens, works out what it may reuse, and runs it. */
export function completer({ tokenize, dispatcher, reuse, room }: JobContext) {
  const remembered = new Map<string, number[]>();
  function commonTokens(prefix: Prompt): number[] {
    const text = promptText(prefix);
    const tokens = remembered.get(text) ?? tokenize(prefix);
    if (remembered.size === REMEMBERED_PREFIXES) remembered.clear();
    remembered.set(text, tokens);
    return tokens;
  }

  return async ({ prompt, maxTokens, stop, sampling, score }: Request, routing: Routing): Promise<Completion> => {
    const { group, prefixEnd, freshFrom, willScore, onFirstToken } = routing;
    const tokens = tokenize(prompt);
    if (tokens.length >= room) {
      return {
        status: "skipped",
        reason: `the prompt is longer than the ${room} tokens that the context has room for; raise --context`,
      };
    }
    if (tokens.length === 0) return { status: "failed", reason: "the prompt is empty" };

    // A text's start may tokenise otherwise than the whole does, so lengths come from comparing tokens.
    const cacheable = freshFrom === undefined ? tokens : tokenize(promptUpTo(prompt, freshFrom));
    const reusable = reuse ? Math.min(tokens.length - 1, commonPrefix(tokens, cacheable)) : 0;
    const commonLength = Math.min(reusable, commonPrefix(tokens, commonTokens(promptUpTo(prompt, prefixEnd))));
    const text = score ?? willScore;
    const scored = text === undefined ? undefined : await continuationTokens(tokenize, prompt, tokens, text);
    const job = { group, tokens, reusable, commonLength, scored };
    if (score === undefined) return dispatcher.submit({ ...job, maxTokens, stop, sampling }, onFirstToken);
    if (!scored) return { status: "failed", reason: NO_TOKENS };
    return dispatcher.submit({ ...job, maxTokens: scored.length, stop: [], forced: true });
  };
}
