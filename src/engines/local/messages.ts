import type { Completion, Passes, Usage } from "../engine.js";

export type Tokens = readonly number[];

export interface Waiting {
  tokens: Tokens;
  /** How many of the tokens may come from a cache. */
  reusable: number;
  /** A state file that holds the start of many prompts. */
  head?: { file: string; tokens: Tokens };
}

export type ReplyJob = Waiting & { kind: "reply"; maxTokens: number; stop: string[] };
/** Evaluates a head and saves it for all workers. */
export type HeadJob = Waiting & { kind: "head"; file: string };
export type Job = (ReplyJob | HeadJob) & { id: number };
export type Result = Completion | { status: "saved" };

export interface ToWorker {
  type: "jobs";
  jobs: Job[];
  refill: boolean;
  /** Another worker has nothing to do, and could take up to this many of the jobs that have not begun. */
  giveBack?: number;
}

export const emptyReport = (): StepReport & { started: number[] } => ({
  finished: [],
  started: [],
  usage: { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 },
});

export interface StepReport {
  finished: { id: number; result: Result }[];
  /** The jobs that have just been given their first token. */
  started?: number[];
  givenBack?: number[];
  usage: Usage;
  passes?: Partial<Passes>;
  /** Why copying states has been given up, if it just was. */
  copyFailure?: string;
}

/** Adds a step's counters to `totals`, and gives those. */
export function addTo<T extends { [K in keyof T]?: number }>(totals: T, step: Partial<T> = {}): T {
  for (const counter of Object.keys(step) as (keyof T)[])
    (totals[counter] as number) = (totals[counter] ?? 0) + (step[counter] ?? 0);
  return totals;
}
