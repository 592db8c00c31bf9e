import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "./fault.js";

export interface RetryPolicy {
  attempts: number;
  firstDelayMs: number;
  longestDelayMs: number;
}

/** About a minute of waiting in all. */
export const RETRY_POLICY: RetryPolicy = { attempts: 8, firstDelayMs: 500, longestDelayMs: 30_000 };

const LONGEST_RETRY_AFTER_MS = 600_000;

/** Waits after the given number of failures in a row, or for as long as the server asked if that is longer. */
export async function backOff(policy: RetryPolicy, failures: number, cause: unknown, signal: AbortSignal) {
  const delay = Math.min(policy.firstDelayMs * 2 ** (failures - 1), policy.longestDelayMs);
  // Requests that failed together must not come back together.
  const spread = delay * (0.75 + Math.random() / 2);
  const asked = cause instanceof Fault ? Math.min(cause.retryAfterMs, LONGEST_RETRY_AFTER_MS) : 0;
  await sleep(Math.max(spread, asked), undefined, { signal }).catch(() => signal.throwIfAborted());
}
