import type { StepReport, ToWorker } from "../messages.js";
import type { ProcessMemory } from "./memory.js";

/** What a worker script offers. Arguments and results cross processes, so they are plain data. */
export type Calls = Record<string, (...args: never[]) => unknown>;

export type WorkerInput = ToWorker | { type: "call"; id: number; name: string; args: unknown[] };

export type WorkerOutput =
  | { type: "step"; report: StepReport }
  | { type: "returned"; id: number; value: unknown }
  | { type: "threw"; id: number; reason: string };

export type ToHost =
  | { type: "worker"; worker: number; input: WorkerInput }
  | { type: "memory"; id: number }
  /** A folder to remove if the parent is killed. */
  | { type: "scratch"; folder: string };

export type FromHost =
  | { type: "worker"; worker: number; output: WorkerOutput }
  | { type: "memory"; id: number; memory: ProcessMemory }
  | { type: "failed"; reason: string };
