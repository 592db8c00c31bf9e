import { stopRule } from "../stop.js";
import { type Chunk, piecesOf } from "./chunk.js";
import type { Received } from "./client.js";
import { Fault } from "./fault.js";

/** Token counts, as far as the server had told them. */
interface Counts {
  prompt?: number;
  cached?: number;
  generated?: number;
}

export interface Reply {
  text: string;
  /** What ended it: our stop rule, the model's end token, or a limit. */
  endedBy: "rule" | "model" | "limit";
  counts: Counts;
  /** How many chunks held text: at most one for each token. */
  chunks: number;
  /** The names that its chunks gave the model, the latest last. */
  models: Set<string>;
  fingerprint?: string;
  /** What a chat API said in place of a reply. */
  refusal: string;
  /** The latest that the server gave. */
  timings?: Chunk["timings"];
}

function countsAfter({ usage, timings }: Chunk, before: Counts): Counts {
  // llama-server gives usage only at the end, but timings with each token.
  const timedPrompt = timings?.cache_n == null ? undefined : timings.cache_n + (timings.prompt_n ?? 0);
  return {
    prompt: usage?.prompt_tokens || timedPrompt || before.prompt,
    cached: usage?.prompt_tokens_details?.cached_tokens ?? timings?.cache_n ?? before.cached,
    generated: usage?.completion_tokens || timings?.predicted_n || before.generated,
  };
}

function endOf(finishReason: string | undefined): "model" | "limit" {
  if (finishReason === undefined) throw new Fault("broken", "the stream ended with no finish reason");
  if (["stop", "eos", "eos_token"].includes(finishReason)) return "model";
  if (finishReason === "length") return "limit";
  if (finishReason === "content_filter") throw new Fault("refused", "a content filter cut the reply off");
  throw new Fault("broken", "the server gave up on the reply");
}

/** Reads a stream of either API until it ends or the stop rule fires. */
export async function readReply(
  stream: AsyncIterable<Received<Chunk>>,
  patterns: string[],
  onFirstToken?: () => void,
): Promise<Reply> {
  const stop = new StreamedStop(patterns);
  const reply: Omit<Reply, "endedBy"> = { text: "", counts: {}, chunks: 0, models: new Set(), refusal: "" };
  let finishReason: string | undefined;
  let thinking = false;

  for await (const { event: chunk, streamed } of stream) {
    reply.counts = countsAfter(chunk, reply.counts);
    if (chunk.model) {
      reply.models.delete(chunk.model);
      reply.models.add(chunk.model);
    }
    reply.fingerprint = chunk.system_fingerprint ?? reply.fingerprint;
    reply.timings = chunk.timings ?? reply.timings;
    finishReason = chunk.choices?.[0]?.finish_reason || finishReason;

    const before = reply.text.length;
    for (const { kind, text } of piecesOf(chunk)) {
      if (kind === "refusal") {
        reply.refusal += text;
        continue;
      }
      if (thinking !== (kind === "thinking")) reply.text += thinking ? "</think>" : "<think>";
      thinking = kind === "thinking";
      reply.text += text;
    }
    if (reply.text.length === before) continue;
    if (reply.chunks++ === 0 && streamed) onFirstToken?.();

    const cut = stop.cutOf(reply.text);
    if (cut !== undefined) return { ...reply, text: cut, endedBy: "rule" };
  }

  const endedBy = endOf(finishReason);
  if (thinking && endedBy === "model") reply.text += "</think>";
  const cut = stop.finalCutOf(reply.text);
  return cut === undefined ? { ...reply, endedBy } : { ...reply, text: cut, endedBy: "rule" };
}

// Trying the rule costs the whole text's length. Past this many characters it is tried as the text grows by a share.
const CLOSELY_WATCHED = 2048;
const GROWTH = 1 / 128;

/**
 * The stop rule over a growing text. A pattern that looks ahead can match a text and not its continuation, so the
 * rule is tried at places that the text alone decides, and not where chunks happen to end.
 */
export class StreamedStop {
  readonly #stop: (text: string) => string | undefined;
  #cleared = 0;

  constructor(patterns: string[]) {
    this.#stop = stopRule(patterns);
  }

  /** The reply, if the rule has fired in the text so far. */
  cutOf(text: string): string | undefined {
    for (;;) {
      const close = this.#cleared < CLOSELY_WATCHED;
      const end = this.#cleared + (close ? 1 : Math.floor(this.#cleared * GROWTH));
      if (end > text.length) return undefined;
      const cut = close ? this.#firstCut(text, end) : this.finalCutOf(text.slice(0, end));
      if (cut !== undefined) return cut;
      this.#cleared = end;
    }
  }

  /** The same for a text that will grow no more. */
  finalCutOf(text: string): string | undefined {
    const cut = this.#stop(text);
    return cut === undefined ? undefined : (this.#firstCut(text, text.length) ?? cut);
  }

  /** Tries after each character that is not a letter, which is about where tokens end. */
  #firstCut(text: string, end: number): string | undefined {
    for (let length = this.#cleared + 1; length <= end; length++) {
      const cut = /[a-z]/i.test(text.charAt(length - 1)) ? undefined : this.#stop(text.slice(0, length));
      if (cut !== undefined) return cut;
    }
    return undefined;
  }
}
