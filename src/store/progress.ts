import type { RunOptions } from "../base/events.js";

/** Less than this takes about a second, and needs no bar. */
const LEAST_SHOWN = { bytes: 2 ** 24, trials: 5000 };
const MOST_EVENTS = 200;

/** Gives the function to call at each step of a long loop. It shows the progress, and throws once a signal has come. */
export function progressOf(label: string, unit: "bytes" | "trials", total: number, { onEvent, signal }: RunOptions) {
  let shown = Number.NEGATIVE_INFINITY;
  return (done: number): void => {
    signal?.throwIfAborted();
    if (total < LEAST_SHOWN[unit] || done === shown || (done < total && done - shown < total / MOST_EVENTS)) return;
    shown = done;
    onEvent?.({ type: "progress", label, unit, done, total });
  };
}
