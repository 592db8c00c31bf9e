import type { Completion } from "../engine.js";
import { GrowingStop } from "../stop.js";
import type { Job } from "./messages.js";
import { NO_TOKEN, type Picked, type Want } from "./picking.js";

/** A job under way. */
export interface Generation {
  job: Job;
  reply: number[];
  stop: GrowingStop;
  /** Those of the job's `scored` tokens so far. */
  logprobs: number[];
}

export const generationOf = (job: Job): Generation => ({
  job,
  reply: [],
  stop: new GrowingStop(job.stop),
  logprobs: [],
});

/** The next of the scored tokens, for as long as the reply has spelt them. */
function tokenToScore({ job: { scored }, reply, logprobs }: Generation): number | undefined {
  const follows = logprobs.length === reply.length && reply.at(-1) === scored?.[reply.length - 1];
  return follows ? scored?.[reply.length] : undefined;
}

export const wantOf = (generation: Generation, row: number): Want => ({
  row,
  position: generation.reply.length,
  sampling: generation.job.sampling,
  scored: tokenToScore(generation),
});

export function nextToken(generation: Generation, { token, logprob }: Picked): number {
  if (token === NO_TOKEN) throw new Error("the model's numbers overflowed; try weights or a cache of higher precision");
  if (logprob === undefined) return token;
  const scored = tokenToScore(generation) as number;
  generation.logprobs.push(logprob);
  return generation.job.forced ? scored : token;
}

/** The completion, if the reply is over. `ended` says that the model gave its end token, which is no part of it. */
export function replyEnd(
  { job, reply, stop, logprobs }: Generation,
  text: string,
  ended: boolean,
  room: number,
): Completion | undefined {
  const isScored = logprobs.length === job.scored?.length;
  const completion = (status: "complete" | "truncated", text: string, replyTokens = reply.length): Completion => ({
    status,
    reply: text,
    promptTokens: job.tokens.length,
    replyTokens,
    ...(isScored && { logprob: logprobs.reduce((sum, logprob) => sum + logprob, 0) }),
  });
  if (job.forced && isScored) return completion("complete", "");
  const [atLimit, isFull] = [reply.length >= job.maxTokens, job.tokens.length + reply.length >= room];
  const cut =
    (ended ? undefined : stop.cutOf(text, [text.length])) ??
    (ended || atLimit || isFull ? stop.lastCutOf(text) : undefined);
  if (cut) return completion("complete", cut.reply, cut.places);
  if (ended || atLimit) return completion(ended ? "complete" : "truncated", text);
  if (!isFull) return undefined;
  return { status: "skipped", reason: "the context filled up before the reply ended; raise --context" };
}
