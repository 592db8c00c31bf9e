import { setTimeout as sleep } from "node:timers/promises";

export interface RetryPolicy {
  attempts: number;
  firstDelayMs: number;
  longestDelayMs: number;
}

/** About a minute of waiting in all. */
export const RETRY_POLICY: RetryPolicy = { attempts: 8, firstDelayMs: 500, longestDelayMs: 30_000 };

const LONGEST_RETRY_AFTER_MS = 600_000;

/** The wait that a Retry-After header asks for, in seconds or as a date. */
export function retryAfterMs(header = ""): number {
  const delay = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Math.min(Math.max(0, delay || 0), LONGEST_RETRY_AFTER_MS);
}

const delayAfter = ({ firstDelayMs, longestDelayMs }: RetryPolicy, failures: number) =>
  Math.min(firstDelayMs * 2 ** (failures - 1), longestDelayMs);

/** Waits after the given number of failures in a row, or for as long as the server asked if that is longer. */
export async function backOff(policy: RetryPolicy, failures: number, askedMs: number, signal?: AbortSignal) {
  // Requests that failed together must not come back together.
  const spread = delayAfter(policy, failures) * (0.75 + Math.random() / 2);
  await sleep(Math.max(spread, askedMs), undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** What follows a first failure, as a sentence. */
export function describeRetries(policy: RetryPolicy, askedMs: number): string {
  const seconds = (milliseconds: number) => `${Number((milliseconds / 1000).toFixed(milliseconds < 10_000 ? 1 : 0))} s`;
  const waits = Array.from({ length: policy.attempts - 1 }, (_, at) => Math.max(delayAfter(policy, at + 1), askedMs));
  const total = waits.reduce((sum, wait) => sum + wait, 0);
  return `Trying again in ${seconds(waits[0] ?? 0)}, and up to ${waits.length} times over about ${seconds(total)}.`;
}
