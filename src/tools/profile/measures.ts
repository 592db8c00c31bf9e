import { max, median, min, quantile, sum } from "simple-statistics";
import type { Engine, Memory } from "../../engines/engine.js";
import type { ServerEngine } from "../../engines/http/engine.js";
import { workersOf } from "./axes.js";
import type { Timed } from "./watch.js";

export const isServer = (engine: Engine): engine is ServerEngine => "reported" in engine;

export const countersOf = (engine: Engine) =>
  structuredClone({
    usage: engine.usage,
    passes: engine.passes,
    reported: isServer(engine) ? engine.reported : undefined,
  });
type Counters = ReturnType<typeof countersOf>;

function since<T extends object | undefined>(before: T, after: T): T {
  if (!before || !after) return after;
  const grown = Object.entries(after).map(([key, value]) => [key, value - Number(Reflect.get(before, key) ?? 0)]);
  return Object.fromEntries(grown);
}

const ratio = (amount?: number, per?: number) => (amount !== undefined && per ? amount / per : null);

/**
 * The time for which the engine had all the work that a long run would give it: as many requests as fill its batch, or
 * as many items as it takes at once. Occupancy cannot tell, since a server hides it and a small KV cache lowers it.
 */
function secondsFull(timed: Timed[], width: number): number {
  const begun = new Map<string, number>();
  for (const { routing, start } of timed) begun.set(routing.group, Math.min(start, begun.get(routing.group) ?? start));
  const lastBegun = [...begun.values()].reduce((a, b) => Math.max(a, b), 0);
  const steps = timed
    .flatMap(({ start, latency }) => [
      { at: start, by: 1 },
      { at: start + latency, by: -1 },
    ])
    .sort((a, b) => a.at - b.at);
  let [underWay, seconds] = [0, 0];
  for (const [index, { at, by }] of steps.entries()) {
    underWay += by;
    if (underWay >= width || at < lastBegun) seconds += (steps[index + 1]?.at ?? at) - at;
  }
  return seconds;
}

interface Round {
  timed: Timed[];
  seconds: number;
  /** Those with a reply. Trials that ask the same share one request. */
  trials: number;
  /** The replies that fill the batch. */
  width: number;
  memory?: Memory;
}

/** One round's figures. What the engine cannot know is null. */
export function measure(engine: Engine, before: Counters, { timed, seconds, trials, width, memory }: Round) {
  const after = countersOf(engine);
  const usage = since(before.usage, after.usage);
  const passes = since(before.passes, after.passes);
  const reported = since(before.reported, after.reported);
  const replies = timed.flatMap(({ completion, request, ...times }) =>
    "reply" in completion && request.score === undefined ? { ...completion, ...times } : [],
  );
  const replyTokens = sum(replies.map((reply) => reply.replyTokens));
  // A pass's time is summed over the workers, which run side by side.
  const workers = workersOf(engine.info);

  // An end token takes a pass but is no part of the reply, and only their total is known.
  const complete = replies.filter(({ status }) => status === "complete").length;
  const endTokens = Math.min(1, Math.max(0, ratio(usage.generatedTokens - replyTokens, complete) ?? 0));
  const firstTokens = replies.flatMap(({ firstToken }) => firstToken ?? []);
  const perToken = replies.flatMap(({ firstToken, latency, replyTokens, status }) => {
    const tokens = replyTokens + (status === "complete" ? endTokens : 0);
    return firstToken === undefined || tokens < 2 ? [] : (latency - firstToken) / (tokens - 1);
  });

  return {
    seconds,
    trials,
    cutOff: replies.length - complete,
    trialsPerSecond: ratio(trials, seconds),
    replyTokensPerSecond: ratio(replyTokens, seconds),
    prefillTokensPerSecond: ratio(usage.evaluatedTokens * workers, passes?.prefillSeconds),
    decodeTokensPerSecond: ratio(usage.generatedTokens * workers, passes?.decodeSeconds),
    requestPrefillTokensPerSecond: ratio(reported?.prefilledTokens, reported?.prefillSeconds),
    requestDecodeTokensPerSecond: ratio(reported?.decodedTokens, reported?.decodeSeconds),
    ttftP50Seconds: percentile(firstTokens, 0.5),
    ttftP95Seconds: percentile(firstTokens, 0.95),
    tpotP50Seconds: percentile(perToken, 0.5),
    tpotP95Seconds: percentile(perToken, 0.95),
    occupancy: ratio(passes?.busySequences, passes?.offeredSequences),
    fullShare: ratio(secondsFull(timed, width), seconds),
    hostShare: ratio(passes?.hostSeconds, passes && passes.prefillSeconds + passes.decodeSeconds),
    evaluatedTokens: reported?.unreportedReuse ? null : usage.evaluatedTokens,
    reusedTokens: reported?.unreportedReuse ? null : usage.reusedTokens,
    generatedTokens: usage.generatedTokens,
    peakRamBytes: memory?.ramBytes ?? null,
    peakVramBytes: memory?.vramBytes ?? null,
  };
}

export type Measures = ReturnType<typeof measure>;
export type Metric = keyof Measures;

/** A figure over the runs of one setting. */
export interface Spread {
  median: number;
  min: number;
  max: number;
  n: number;
}

/** Null unless every run knows the figure. */
export function spreadOf(values: (number | null)[]): Spread | null {
  const known = values.filter((value) => value !== null);
  if (known.length === 0 || known.length < values.length) return null;
  return { median: median(known), min: min(known), max: max(known), n: known.length };
}

/** Interpolates between ranks, as NumPy and so vLLM do. */
export const percentile = (values: number[], share: number) => (values.length > 0 ? quantile(values, share) : null);
