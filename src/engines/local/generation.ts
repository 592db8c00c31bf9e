import type { Completion } from "../engine.js";
import { stopRule } from "../stop.js";
import { draw, greedy, logprobOf } from "./logits.js";
import type { Job } from "./messages.js";

/** A job under way. */
export interface Generation {
  job: Job;
  reply: number[];
  stop: (text: string) => string | undefined;
  /** Those of the job's `scored` tokens so far. */
  logprobs: number[];
}

export const generationOf = (job: Job): Generation => ({ job, reply: [], stop: stopRule(job.stop), logprobs: [] });

/** The next of the scored tokens, for as long as the reply has spelt them. */
function tokenToScore({ job: { scored }, reply, logprobs }: Generation): number | undefined {
  const follows = logprobs.length === reply.length && reply.at(-1) === scored?.[reply.length - 1];
  return follows ? scored?.[reply.length] : undefined;
}

/** Whether the likeliest token is not all that it needs of the next pass. */
export const needsLogits = (generation: Generation) =>
  generation.job.sampling !== undefined || tokenToScore(generation) !== undefined;

export function nextToken(generation: Generation, logits: Float32Array): number {
  const { job, reply, logprobs } = generation;
  const scored = tokenToScore(generation);
  if (scored !== undefined) logprobs.push(logprobOf(logits, scored));
  if (scored !== undefined && job.forced) return scored;
  return job.sampling ? draw(logits, job.sampling, reply.length) : greedy(logits);
}

/** The completion, if the reply is over. `ended` says that the model gave its end token, which is no part of it. */
export function replyEnd(
  { job, reply, stop, logprobs }: Generation,
  text: string,
  ended: boolean,
  room: number,
): Completion | undefined {
  const isScored = logprobs.length === job.scored?.length;
  const facts = {
    promptTokens: job.tokens.length,
    replyTokens: reply.length,
    ...(isScored && { logprob: logprobs.reduce((sum, logprob) => sum + logprob, 0) }),
  };
  if (job.forced && isScored) return { status: "complete", reply: "", ...facts };
  const whole = ended ? text : stop(text);
  if (whole !== undefined) return { status: "complete", reply: whole, ...facts };
  if (reply.length >= job.maxTokens) return { status: "truncated", reply: text, ...facts };
  if (job.tokens.length + reply.length < room) return undefined;
  return { status: "skipped", reason: "the context filled up before the reply ended; raise --context" };
}
