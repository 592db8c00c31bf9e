import type { Setting } from "./axes.js";
import type { Budget } from "./budget.js";
import type { Session } from "./session.js";

/** The context is held at the default's, so that no setting gains memory by giving some up. */
export type Tuning = Setting & { context?: number };

/** What sizing and sweeping both work with. */
export interface Profiler {
  /** The signal ends the engine, even while it is loading. */
  start(tuning: Tuning, signal: AbortSignal): Promise<Session>;
  budget: Budget;
  cores: number;
  /** Trials for each item. */
  arms: number;
  /** Whether the task has this many items. */
  hasItems(count: number): boolean;
  notify(message: string): void;
}

/** Keeps an engine loaded while `use` runs, for at most `longest` seconds. */
export function withSession<T>(
  { start, budget }: Profiler,
  tuning: Tuning,
  longest: number,
  use: (session: Session) => Promise<T>,
): Promise<T> {
  return budget.within(longest, async (signal) => {
    const session = await start(tuning, signal);
    signal.throwIfAborted();
    const stopped = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    try {
      return await Promise.race([use(session), stopped]);
    } finally {
      await session.close();
    }
  });
}
