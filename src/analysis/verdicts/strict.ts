import type { Edge } from "../../design/arms.js";
import { type Change, type MeasuredChange, measureChange, noisePairs } from "../effects/change.js";
import { pairsOf } from "../effects/pairs.js";
import type { CellObservations } from "../observations.js";
import type { StrictRule } from "../options.js";
import { smallestEnough } from "../stats/search.js";
import { type Contrasts, contrastsOf, type EdgeVerdict, type Structure, structureOf } from "./verdict.js";

export type StrictEdge = EdgeVerdict | "inconclusive";

export interface StrictVerdict {
  reasoning: StrictEdge;
  instruction: StrictEdge;
  structure: Structure | "inconclusive";
  /** For each inconclusive edge: the items that would settle it if the rates held. Null if a million would not. */
  itemsNeeded?: Partial<Record<Edge, number | null>>;
}

const MOST_ITEMS = 1_000_000;

function judge(changes: MeasuredChange[], { margin, alpha }: StrictRule, growth = 1): StrictEdge {
  if (changes.length === 0) return "untested";
  const intervals = changes.map((change) => change.intervalAt(alpha / changes.length, growth));
  if (intervals.some(([low]) => low > margin)) return "present";
  return intervals.every(([, high]) => high < margin) ? "absent" : "inconclusive";
}

function strictStructure(reasoning: StrictEdge, instruction: StrictEdge): StrictVerdict["structure"] {
  if (reasoning === "untested" || instruction === "untested") return "untested";
  if (reasoning === "inconclusive" || instruction === "inconclusive") return "inconclusive";
  return structureOf(reasoning, instruction);
}

/** Judges each edge by how many answers its treatments change. Also gives those figures, by treated arm. */
export function strictAnalysis(
  cell: CellObservations,
  contrasts: Contrasts,
  rule: StrictRule,
): { verdict: StrictVerdict; changes: Map<string, Change> } {
  const noise = noisePairs(cell);
  const changes = new Map<string, Change>();
  const itemsNeeded: NonNullable<StrictVerdict["itemsNeeded"]> = {};

  function judgeEdge(edge: Edge): StrictEdge {
    const tested = contrastsOf(edge, contrasts).flatMap(({ arm, baseline }) => {
      const change = measureChange(pairsOf(cell, arm, baseline), noise);
      return change ? [{ arm, change }] : [];
    });
    const alpha = rule.alpha / tested.length;
    for (const { arm, change } of tested) {
      const { intervalAt, ...counts } = change;
      changes.set(arm, { ...counts, interval: intervalAt(alpha), level: 1 - alpha });
    }
    const measured = tested.map(({ change }) => change);
    const verdict = judge(measured, rule);
    if (verdict === "inconclusive") {
      const items = Math.max(...tested.map(({ arm }) => cell.arms.get(arm)?.size ?? 0));
      const settles = (needed: number) => judge(measured, rule, needed / items) !== "inconclusive";
      itemsNeeded[edge] = smallestEnough(items, MOST_ITEMS, settles);
    }
    return verdict;
  }

  const reasoning = judgeEdge("reasoning");
  const instruction = judgeEdge("instruction");
  const verdict = { reasoning, instruction, structure: strictStructure(reasoning, instruction) };
  return { verdict: Object.keys(itemsNeeded).length > 0 ? { ...verdict, itemsNeeded } : verdict, changes };
}
