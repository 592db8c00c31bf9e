import type { Completion, Passes, Sampling, Usage } from "../engine.js";
import type { ProcessMemory } from "./process/memory.js";

export type Tokens = readonly number[];

/** A request, as tokens. */
export interface Job {
  id: number;
  group: string;
  tokens: Tokens;
  /** How many of the tokens may come from a cache. */
  reusable: number;
  /** How many of them other groups share. */
  commonLength: number;
  maxTokens: number;
  stop: string[];
  adapter?: { path: string; endToken?: number };
  sampling?: Sampling;
  /** Tokens whose log-probability is wanted, should the reply spell them. */
  scored?: Tokens;
  /** The reply is made to spell them. */
  forced?: boolean;
}

export interface ToWorker {
  jobs: Job[];
  /** How many of this worker's results have been seen. Whatever follows from them has been sent by now. */
  answered: number;
}

export interface StepReport {
  /** The jobs that are no longer waiting. */
  admitted: number[];
  /** The jobs that have just been given their first token. */
  started: number[];
  finished: { id: number; result: Completion }[];
  usage: Usage;
  passes?: Partial<Passes>;
  /** The most jobs that have run at once, if more would now but for the size of the KV cache. */
  cacheHoldsOnly?: number;
}

export const emptyReport = (): StepReport => ({
  admitted: [],
  started: [],
  finished: [],
  usage: { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 },
});

/** Adds a step's counters to `totals`, and gives those. */
export function addTo<T extends { [K in keyof T]?: number }>(totals: T, step: Partial<T> = {}): T {
  for (const counter of Object.keys(step) as (keyof T)[])
    (totals[counter] as number) = (totals[counter] ?? 0) + (step[counter] ?? 0);
  return totals;
}

/** What a worker script exports. Inputs and results cross processes, so they are plain data. */
export type Tasks = Record<string, (input: never) => unknown>;

export type ToChild = { id: number } & (
  | { type: "run"; name: string; input: unknown }
  | { type: "serve"; input: unknown }
  | { type: "jobs"; message: ToWorker }
  | { type: "memory" }
);

export type FromWorker = { type: "returned"; value: unknown } | { type: "report"; report: StepReport };

export type FromChild = { id: number } & (
  | FromWorker
  | { type: "returned"; value: ProcessMemory }
  | { type: "threw"; reason: string }
);
