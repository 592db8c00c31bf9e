import type { Edge } from "../../design/arms.js";
import { sumOf } from "../stats/clusters.js";
import type { ContrastReason, Stop } from "./running-edge.js";
import type { Settlement } from "./settlement.js";

/** It did not stop: it ran out of items, or the run was interrupted. */
type Open = "cap" | "unfinished";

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

export function stopsOf({ rule, order, reach, items, isOver, edges }: Settlement): Stops {
  const open: Stop<Open> = { items, reason: isOver ? "cap" : "unfinished" };
  return {
    cap: order.length,
    margin: rule.margin,
    alpha: rule.alpha,
    precision: rule.precision,
    trials: sumOf([...reach.values()], (count) => count),
    fullTrials: order.length * rule.arms.length,
    edges: Object.fromEntries(edges.map(({ edge, stop = open }) => [edge, stop])),
    contrasts: Object.fromEntries(
      edges.flatMap(({ edge, contrasts }) => contrasts.map(({ arm, stop = open }) => [arm, { edge, ...stop }])),
    ),
  };
}
