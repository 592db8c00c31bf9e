import type { Edge } from "../../design/arms.js";
import type { Side } from "../stats/confidence-sequence.js";

export interface Stop<Reason> {
  /** How many items, in the run's order, it rests on. */
  items: number;
  reason: Reason;
}

/** `outweighed`: the edge was settled by another contrast, or another is known to be larger. */
export type ContrastReason = "over-margin" | "under-margin" | "outweighed" | "no-op";

/** It did not stop: it ran out of items, or the run was interrupted. */
export type Open = "cap" | "unfinished";

/** Where and why `--until-settled` stopped. */
export interface Stops {
  /** The items that a fixed-size run has. */
  cap: number;
  /** Those that the stops were made with. A report may be asked for at others. */
  margin: number;
  alpha: number;
  precision?: number;
  /** The trials that the results rest on, and those of the fixed-size run. */
  trials: number;
  fullTrials: number;
  edges: Partial<Record<Edge, Stop<"present" | "absent" | Open>>>;
  /** By treated arm. */
  contrasts: Record<string, Stop<ContrastReason | Open> & { edge: Edge }>;
}

/** A contrast's strict effect, with bounds that hold wherever it stopped. */
export interface RunningBounds {
  effect: number;
  intervalAt(alpha: number, growth?: number): [number, number];
  lies(side: Side, margin: number, alpha: number, growth?: number): boolean;
}

export interface Stopped {
  stops: Stops;
  edges: { edge: Edge; contrasts: { arm: string; change: RunningBounds }[] }[];
}
