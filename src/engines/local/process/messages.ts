import type { StepReport, ToWorker } from "../messages.js";
import type { ProcessMemory } from "./memory.js";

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
