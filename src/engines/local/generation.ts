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

function completion(
  { job, logprobs }: Generation,
  status: "complete" | "truncated",
  reply: string,
  replyTokens: number,
): Completion {
  const logprob = logprobs.length === job.scored?.length && { logprob: logprobs.reduce((sum, one) => sum + one, 0) };
  return { status, reply, promptTokens: job.tokens.length, replyTokens, ...logprob };
}

/** The completion, if the reply is over. `ended` says that the model gave its end token, which is no part of it. */
export function replyEnd(generation: Generation, text: string, ended: boolean, room: number): Completion | undefined {
  const { job, reply, stop, logprobs } = generation;
  if (job.forced && logprobs.length === job.scored?.length) return completion(generation, "complete", "", reply.length);
  const atLimit = reply.length >= job.maxTokens;
  const isLast = ended || atLimit || job.tokens.length + reply.length >= room;
  const cut = (ended ? undefined : stop.cutOf(text, [text.length])) ?? (isLast ? stop.lastCutOf(text) : undefined);
  if (cut) return completion(generation, "complete", cut.reply, cut.places);
  if (ended || atLimit) return completion(generation, ended ? "complete" : "truncated", text, reply.length);
  if (!isLast) return undefined;
  return { status: "skipped", reason: "the context filled up before the reply ended; raise --context" };
}
