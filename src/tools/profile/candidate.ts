import { messageOf, OutOfMemory } from "../../base/errors.js";
import type { EngineInfo } from "../../engines/engine.js";
import type { Setting } from "./axes.js";
import type { Measures, Metric } from "./measures.js";
import type { Said } from "./session.js";
import { spreadOf } from "./spread.js";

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
  said: Said[][];
  problem?: Problem;
}

export const candidateFor = (asked: Setting, setting = asked): Candidate => ({
  asked,
  setting,
  loadSeconds: [],
  runSeconds: [],
  cold: [],
  warm: [],
  said: [],
});

export const warmSpread = ({ warm }: Candidate, metric: Metric) => spreadOf(warm.map((round) => round[metric]));

export const problemOf = (error: unknown): Problem => ({
  status: error instanceof OutOfMemory ? "out-of-memory" : "crashed",
  reason: messageOf(error),
});
