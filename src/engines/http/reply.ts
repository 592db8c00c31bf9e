import { z } from "zod";
import { Fault } from "./fault.js";
import { StreamedStop } from "./streamed-stop.js";

const text = z.string().nullish();
const count = z.number().nullish();

export const chunkShape = z.object({
  model: text,
  choices: z
    .array(
      z.object({
        text,
        delta: z.object({ content: text, reasoning: text, reasoning_content: text }).nullish(),
        finish_reason: text,
      }),
    )
    .nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
  timings: z
    .object({ cache_n: count, prompt_n: count, prompt_ms: count, predicted_n: count, predicted_ms: count })
    .nullish(),
});
type Chunk = z.infer<typeof chunkShape>;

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
  model?: string;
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
  stream: AsyncIterable<Chunk>,
  patterns: string[],
  onFirstToken?: () => void,
): Promise<Reply> {
  const stop = new StreamedStop(patterns);
  const reply: Omit<Reply, "endedBy"> = { text: "", counts: {}, chunks: 0 };
  let finishReason: string | undefined;
  let thinking = false;

  for await (const chunk of stream) {
    const [choice] = chunk.choices ?? [];
    reply.counts = countsAfter(chunk, reply.counts);
    reply.model = chunk.model || reply.model;
    reply.timings = chunk.timings ?? reply.timings;
    finishReason = choice?.finish_reason || finishReason;

    const thought = choice?.delta?.reasoning || choice?.delta?.reasoning_content;
    const said = choice?.text || choice?.delta?.content;
    if (!thought && !said) continue;
    if (thought) reply.text += thinking ? thought : `<think>${thought}`;
    if (said) reply.text += thinking || thought ? `</think>${said}` : said;
    thinking = !said;
    if (reply.chunks++ === 0) onFirstToken?.();

    const cut = stop.cutOf(reply.text);
    if (cut !== undefined) return { ...reply, text: cut, endedBy: "rule" };
  }

  const endedBy = endOf(finishReason);
  if (thinking && endedBy === "model") reply.text += "</think>";
  const cut = stop.finalCutOf(reply.text);
  return cut === undefined ? { ...reply, endedBy } : { ...reply, text: cut, endedBy: "rule" };
}
