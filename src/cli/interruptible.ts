import { constants } from "node:os";
import type { RunOptions } from "../events.js";

export const EXIT_WORK_FAILED = 3;

/** Does long work with a progress display. Gives false, and sets the exit status, if a signal stopped it. */
export async function interruptible(
  work: (options: RunOptions) => Promise<unknown>,
  ifStopped: string,
): Promise<boolean> {
  const { ProgressDisplay } = await import("./progress.js");
  const display = new ProgressDisplay(process.stderr);
  const interruption = new AbortController();
  const interrupt = (signal: NodeJS.Signals) => interruption.abort(signal);
  // Not `once`, since npm passes on a Ctrl-C that the terminal has already delivered.
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    await work({ onEvent: (event) => display.show(event), signal: interruption.signal });
    return true;
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    display.close();
    console.error(`Stopped. ${ifStopped}`);
    process.exitCode = 128 + constants.signals[interruption.signal.reason as NodeJS.Signals];
    return false;
  } finally {
    display.close();
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}
