import { GrowingStop } from "../stop.js";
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
  const stop = new GrowingStop(patterns);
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

    let added = "";
    for (const { kind, text } of piecesOf(chunk)) {
      if (kind === "refusal") {
        reply.refusal += text;
        continue;
      }
      if (thinking !== (kind === "thinking")) added += thinking ? "</think>" : "<think>";
      thinking = kind === "thinking";
      added += text;
    }
    if (added === "") continue;
    if (reply.chunks++ === 0 && streamed) onFirstToken?.();

    const places = placesIn(added, reply.text.length);
    reply.text += added;
    const cut = stop.cutOf(reply.text, places);
    if (cut) return { ...reply, text: cut.reply, endedBy: "rule" };
  }

  const endedBy = endOf(finishReason);
  if (thinking && endedBy === "model") reply.text += "</think>";
  const cut = stop.cutOf(reply.text, [reply.text.length]) ?? stop.lastCutOf(reply.text);
  return cut ? { ...reply, text: cut.reply, endedBy: "rule" } : { ...reply, endedBy };
}

/**
 * After each character that is not a letter, which is about where tokens end. A pattern that looks ahead can match a
 * text and not its continuation, so the rule is not tried where chunks happen to end.
 */
export const placesIn = (added: string, start: number) =>
  Array.from(added.matchAll(/[^a-z]/gi), ({ index }) => start + index + 1);
