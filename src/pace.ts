import { setImmediate as turn } from "node:timers/promises";

const LONGEST_STRETCH_MS = 100;

/** The same entries, with a pause now and then, so that a long loop does not hold up a signal or a timer. */
export async function* paced<T>(entries: Iterable<T>, signal?: AbortSignal): AsyncGenerator<T> {
  let pausedAt = performance.now();
  for (const entry of entries) {
    if (performance.now() - pausedAt > LONGEST_STRETCH_MS) {
      await turn();
      pausedAt = performance.now();
    }
    signal?.throwIfAborted();
    yield entry;
  }
}
