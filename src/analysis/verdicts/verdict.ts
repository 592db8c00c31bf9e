import type { Edge } from "../../design/arms.js";
import { ALPHA, type Contrast } from "../effects/contrast.js";

export type Contrasts = Partial<Record<string, Contrast>>;
export type EdgeVerdict = "present" | "absent" | "untested";
export type Structure = "causal-chain" | "full-connection" | "common-cause" | "isolated" | "untested";

export interface Verdict {
  reasoning: EdgeVerdict;
  instruction: EdgeVerdict;
  structure: Structure;
}

export const EDGES: readonly Edge[] = ["reasoning", "instruction"];

export function contrastsOf(edge: Edge, contrasts: Contrasts): (Contrast & { arm: string })[] {
  return Object.entries(contrasts).flatMap(([arm, contrast]) =>
    contrast?.tests === edge ? [{ arm, ...contrast }] : [],
  );
}

export function structureOf(reasoning: EdgeVerdict, instruction: EdgeVerdict): Structure {
  if (reasoning === "untested" || instruction === "untested") return "untested";
  if (reasoning === "present") return instruction === "present" ? "full-connection" : "causal-chain";
  return instruction === "present" ? "common-cause" : "isolated";
}

/** The paper's rule: an edge is present if any of its contrasts moves accuracy with p < 0.01. */
export function paperVerdict(contrasts: Contrasts): Verdict {
  function judge(edge: Edge): EdgeVerdict {
    const tested = contrastsOf(edge, contrasts);
    if (tested.length === 0) return "untested";
    return tested.some(({ p }) => p < ALPHA) ? "present" : "absent";
  }
  const reasoning = judge("reasoning");
  const instruction = judge("instruction");
  return { reasoning, instruction, structure: structureOf(reasoning, instruction) };
}
