import { constants } from "node:os";
import { setImmediate as turn } from "node:timers/promises";
import type { RunOptions } from "../base/events.js";
import type { Blocking } from "../base/pace.js";
import { terminalSafe } from "../base/terminal-safe.js";

export const EXIT_WORK_FAILED = 3;
/** How long work gets to wind down after a signal. */
const GRACE_MS = 3000;

/** Does long work with a progress display. Gives false, and sets the exit status, if a signal stopped it. */
export async function interruptible(
  work: (options: RunOptions) => Promise<unknown>,
  ifStopped: string,
): Promise<boolean> {
  const { ProgressDisplay } = await import("./progress.js");
  const display = new ProgressDisplay(process.stderr);
  const interruption = new AbortController();
  const announceStop = () => {
    display.close();
    console.error(terminalSafe(`Stopped. ${ifStopped}`));
    process.exitCode = 128 + constants.signals[interruption.signal.reason as NodeJS.Signals];
  };
  const stopListening = () => process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  let deadline: NodeJS.Timeout | undefined;
  function interrupt(signal: NodeJS.Signals): void {
    interruption.abort(signal);
    // A model that is loading cannot be stopped, and `process.exit` would wait for it. Every trial is on disk already.
    deadline ??= setTimeout(() => {
      announceStop();
      stopListening().kill(process.pid, signal);
    }, GRACE_MS);
  }
  // Not `once`, since npm passes on a Ctrl-C that the terminal has already delivered.
  const listen = () => process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  /** One that came during the last stretch of work is read only at the next poll, which may be two turns away. */
  async function heedSignal(): Promise<void> {
    await turn();
    await turn();
    interruption.signal.throwIfAborted();
  }
  const options: Blocking = {
    onEvent: (event) => display.show(event),
    signal: interruption.signal,
    async withoutHandlers(blocking) {
      await heedSignal();
      stopListening();
      try {
        return await blocking();
      } finally {
        listen();
      }
    },
  };

  listen();
  try {
    await work(options);
    await heedSignal();
    return true;
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    announceStop();
    return false;
  } finally {
    clearTimeout(deadline);
    display.close();
    stopListening();
  }
}
