import type { Edge } from "../../design/arms.js";

export interface Stop<Reason> {
  /** How many items, in the run's order, it rests on. */
  items: number;
  reason: Reason;
}

/** `outweighed`: the edge was settled by another contrast. */
export type ContrastReason = "over-margin" | "under-margin" | "outweighed";

/** It did not stop: it ran out of items, or the run was interrupted. */
export type Open = "cap" | "unfinished";

/** Where and why `--until-settled` stopped. */
export interface Stops {
  /** The items that a fixed-size run has. */
  cap: number;
  /** The items of the fixed-size part, which the sizes come from. 0 if the run had none. */
  core: number;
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
