import { setImmediate as turn } from "node:timers/promises";
import type { RunOptions } from "./events.js";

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

/** Signal handlers run only between stretches of work, so the command line takes its own away for one that may be long. */
export interface Blocking extends RunOptions {
  withoutHandlers?<T>(work: () => T | Promise<T>): Promise<T>;
}

/** For work that cannot pause and writes nothing, so that a signal may simply end the process. */
export const killable = async <T>({ withoutHandlers }: Blocking, work: () => T | Promise<T>): Promise<T> =>
  withoutHandlers ? withoutHandlers(work) : work();
