import { isDeepStrictEqual } from "node:util";
import type { describeHardware } from "../../base/machine.js";
import type { Facts } from "../../engines/engine.js";
import type { Candidate } from "./candidate.js";
import { wasFull } from "./choice.js";
import { type Measures, type Metric, type Spread, spreadOf } from "./measures.js";
import { addsNoise, changesFrom, noiseOf } from "./noise.js";
import { labelOf } from "./runner.js";
import type { Swept } from "./sweep.js";

export type Figures = Record<Metric, Spread | null>;

function figuresOf(rounds: Measures[]): Figures | null {
  const metrics = Object.keys(rounds[0] ?? {}) as Metric[];
  const spreads = metrics.map((metric) => [metric, spreadOf(rounds.map((round) => round[metric]))]);
  return rounds.length === 0 ? null : Object.fromEntries(spreads);
}

export function rowOf(candidate: Candidate, usual: Candidate, best: Candidate | undefined) {
  const { setting, problem, info, warm } = candidate;
  return {
    label: labelOf(candidate, usual),
    setting,
    status: problem?.status ?? (warm.length > 0 ? ("ok" as const) : ("unfinished" as const)),
    reason: problem?.reason ?? null,
    best: candidate === best,
    full: wasFull(candidate),
    loadSeconds: spreadOf(candidate.loadSeconds),
    cold: figuresOf(candidate.cold),
    warm: figuresOf(warm),
    changed: candidate === usual ? null : changesFrom(usual, candidate),
    noise: noiseOf(candidate),
    addsNoise: addsNoise(candidate, usual),
    sameNumerics: info ? isDeepStrictEqual(info.numerics, usual.info?.numerics) : null,
  };
}

export type Row = ReturnType<typeof rowOf>;

/** "Best" says something only where there was a choice. */
export const isStarred = (row: Row, rows: Row[]) =>
  row.best && rows.some((other) => other !== row && other.status === "ok");

/** What `docot bench --format json` prints. */
export interface Profile {
  model: string;
  quantisation: string | null;
  /** Null if the model never loaded, as are the workload's sizes. */
  engine: Facts | null;
  /** Of this machine, which for a server is only the client. */
  hardware: ReturnType<typeof describeHardware>;
  versions: { docot: string; node: string };
  workload: {
    task: string;
    shots: number;
    arms: string[];
    maxTokens: number;
    /** The limit that replies were cut off at to save time. Null if none was. */
    shortenedTo: number | null;
    temperature: number;
    topP: number | null;
    topK: number | null;
    samples: number;
    probabilities: boolean;
    seed: number;
    items: number | null;
    widestBatch: number | null;
  };
  budget: { seconds: number; usedSeconds: number; repeats: number; interrupted: boolean };
  /** How long the whole run would take at the best setting's warm speed, with loading. Shortened replies cannot tell. */
  experiment: { items: number; seconds: number } | null;
  rows: Row[];
  notReached: Swept["notReached"];
  notes: string[];
  savedTo: string | null;
}
