import type { Budget } from "./budget.js";
import type { Tuning } from "./isolated.js";
import type { Session } from "./session.js";

/** What sizing and sweeping both work with. */
export interface Profiler {
  start(tuning: Tuning): Session;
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
    const session = start(tuning);
    const stopped = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    try {
      return await Promise.race([use(session), stopped]);
    } finally {
      await session.close();
    }
  });
}
