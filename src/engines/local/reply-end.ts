import type { Completion } from "../engine.js";
import type { Job } from "./messages.js";

export interface Generation {
  job: Job;
  reply: number[];
  stop: (text: string) => string | undefined;
}

/** The completion, if the reply is over. `ended` says that the model gave its end token, which is no part of it. */
export function replyEnd(
  { job, reply, stop }: Generation,
  text: string,
  ended: boolean,
  room: number,
): Completion | undefined {
  const counts = { promptTokens: job.tokens.length, replyTokens: reply.length };
  const whole = ended ? text : stop(text);
  if (whole !== undefined) return { status: "complete", reply: whole, ...counts };
  if (reply.length >= job.maxTokens) return { status: "truncated", reply: text, ...counts };
  if (job.tokens.length + reply.length < room) return undefined;
  return { status: "skipped", reason: "the context filled up before the reply ended; raise --context" };
}
