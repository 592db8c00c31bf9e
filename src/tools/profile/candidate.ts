import { messageOf, OutOfMemory } from "../../base/errors.js";
import type { EngineInfo } from "../../engines/engine.js";
import type { Setting } from "./axes.js";
import type { Budget } from "./budget.js";
import { type Measures, type Metric, spreadOf } from "./measures.js";
import type { Heard, Session } from "./session.js";

export interface Problem {
  status: "out-of-memory" | "crashed" | "failed-trials" | "too-slow";
  reason: string;
}

/** A setting, and all that its runs have shown. */
export interface Candidate {
  /** What the engine is told. It chooses the rest. */
  asked: Setting;
  /** What it ran with, once it has loaded. */
  setting: Setting;
  info?: EngineInfo;
  loadSeconds: number[];
  /** Of whole runs, for planning. */
  runSeconds: number[];
  cold: Measures[];
  warm: Measures[];
  /** By round. */
  heard: Heard[];
  problem?: Problem;
}

export const candidateFor = (asked: Setting, setting = asked): Candidate => ({
  asked,
  setting,
  loadSeconds: [],
  runSeconds: [],
  cold: [],
  warm: [],
  heard: [],
});

export const warmSpread = ({ warm }: Candidate, metric: Metric) => spreadOf(warm.map((round) => round[metric]));

export const problemOf = (error: unknown): Problem => ({
  status: error instanceof OutOfMemory ? "out-of-memory" : "crashed",
  reason: messageOf(error),
});

/** The context is held at the default's, so that no setting gains memory by giving some up. */
export type Tuning = Setting & { context?: number };

/** What sizing and sweeping both work with. */
export interface Profiler {
  /** The signal ends the engine, even while it is loading. */
  start(tuning: Tuning, signal: AbortSignal): Promise<Session>;
  budget: Budget;
  cores: number;
  trialsPerItem: number;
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
