import { commonPrefix } from "../../base/common-prefix.js";
import { type Completion, type Prompt, promptText, type Request, type Routing } from "../engine.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Heads } from "./heads.js";

export interface JobContext {
  tokenize(prompt: Prompt): number[];
  dispatcher: Dispatcher;
  /** Missing where states cannot be kept in files. */
  heads?: Heads;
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

/** Starts on the prompt's head, unless that has been done. */
function headOf({ heads, tokenize }: JobContext, prompt: Prompt, { prefixEnd }: Routing) {
  const head = promptUpTo(prompt, prefixEnd);
  return prefixEnd > 0 ? heads?.get(promptText(head), () => tokenize(head)) : undefined;
}

/** Readies what a coming request will share with others. */
export function anticipateRequest(context: JobContext, { prompt }: Request, routing: Routing): void {
  if (context.heads && context.tokenize(prompt).length < context.room)
    headOf(context, prompt, routing)?.catch(() => {});
}

/** Turns a request into tokens, works out what it may reuse, and runs it. */
export async function completeRequest(context: JobContext, request: Request, routing: Routing): Promise<Completion> {
  const { tokenize, dispatcher, reuse, room } = context;
  const { prompt, maxTokens, stop } = request;
  const tokens = tokenize(prompt);
  if (tokens.length >= room) {
    return {
      status: "skipped",
      reason: `the prompt is longer than the ${room} tokens that the context has room for; raise --context`,
    };
  }

  // A text's start may tokenise otherwise than the whole does, so lengths come from comparing tokens.
  const cacheable = routing.freshFrom === undefined ? tokens : tokenize(promptUpTo(prompt, routing.freshFrom));
  const reusable = reuse ? Math.min(tokens.length - 1, commonPrefix(tokens, cacheable)) : 0;
  const job = { kind: "reply", tokens, reusable, maxTokens, stop } as const;

  const savedHead = headOf(context, prompt, routing);
  return (await dispatcher.submit(
    routing.group,
    savedHead?.then((head) => ({ ...job, head })) ?? job,
    routing.onFirstToken,
  )) as Completion;
}
