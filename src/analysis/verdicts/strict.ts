import type { Edge } from "../../design/arms.js";
import { type Change, losesTooMany, type MeasuredChange, measureChange, noisePairs } from "../effects/change.js";
import { pairsOf } from "../effects/pairs.js";
import { type Condition, trialsIn } from "../observations.js";
import type { StrictRule } from "../options.js";
import type { RunningBounds } from "../settling/stops.js";
import { smallestEnough } from "../stats/distributions.js";
import { type EdgeVerdict, type Structure, structureOf } from "./verdict.js";

export type StrictEdge = EdgeVerdict | "inconclusive";

export interface StrictVerdict {
  reasoning: StrictEdge;
  instruction: StrictEdge;
  structure: Structure | "inconclusive";
  /** For each inconclusive edge: the items that would settle it if the rates held. Null if a million would not. */
  itemsNeeded?: Partial<Record<Edge, number | null>>;
}

const MOST_ITEMS = 1_000_000;
const SIDES = ["above", "below"] as const;

type Evidence = MeasuredChange & Partial<Pick<RunningBounds, "lies">>;

/** `alpha` is each contrast's share. */
function judge(changes: Evidence[], { margin, alpha }: StrictRule, growth = 1): StrictEdge {
  if (changes.length === 0) return "untested";
  const sides = changes.map(({ lies, intervalAt }) => {
    if (lies) return SIDES.find((side) => lies(side, margin, alpha, growth));
    const [low, high] = intervalAt(alpha, growth);
    return low > margin ? "above" : high < margin && "below";
  });
  if (sides.includes("above")) return "present";
  if (changes.some((change) => losesTooMany(change, margin))) return "inconclusive";
  return sides.every((side) => side === "below") ? "absent" : "inconclusive";
}

/** In a condition that stopped early, the bounds that it stopped on take the place of those for a fixed size. */
function allowingForStops(change: MeasuredChange, running: RunningBounds | undefined): Evidence {
  if (!running || change.effect === null) return change;
  const { effect } = running;
  const noise = change.noise + (change.effect - effect);
  return { ...change, effect, noise, intervalAt: running.intervalAt.bind(running), lies: running.lies.bind(running) };
}

function strictStructure(reasoning: StrictEdge, instruction: StrictEdge): StrictVerdict["structure"] {
  if (reasoning === "untested" || instruction === "untested") return "untested";
  if (reasoning === "inconclusive" || instruction === "inconclusive") return "inconclusive";
  return structureOf(reasoning, instruction);
}

/**
 * Judges each edge by how many answers its treatments change. Also gives those figures, by treated arm. `mostItems` ends
 * the search for the items that an inconclusive edge needs.
 */
export function strictAnalysis(
  condition: Condition,
  rule: StrictRule,
  mostItems = MOST_ITEMS,
): { verdict: StrictVerdict; changes: Map<string, Change> } {
  const noise = noisePairs(condition);
  const changes = new Map<string, Change>();
  const itemsNeeded: NonNullable<StrictVerdict["itemsNeeded"]> = {};

  function judgeEdge(edge: Edge): StrictEdge {
    const planned = condition.stopped?.edges.find((running) => running.edge === edge)?.contrasts;
    const tested = condition.design.flatMap(({ name: arm, baseline, tests }) => {
      if (tests !== edge || !baseline) return [];
      const change = measureChange(pairsOf(condition, arm, baseline), noise);
      const running = planned?.find((contrast) => contrast.arm === arm)?.change;
      return change ? [{ arm, change: allowingForStops(change, running) }] : [];
    });
    const alpha = rule.alpha / (planned ?? tested).length;
    for (const { arm, change } of tested) {
      const { intervalAt, lies, ...counts } = change;
      changes.set(arm, { ...counts, interval: intervalAt(alpha), level: 1 - alpha });
    }
    const measured = tested.map(({ change }) => change);
    const verdict = judge(measured, { ...rule, alpha });
    if (verdict === "inconclusive") {
      const itemsIn = (arm: string) => new Set(trialsIn(condition, arm).map(({ item }) => item));
      const items = Math.max(...tested.map(({ arm }) => itemsIn(arm).size));
      const settles = (needed: number) => judge(measured, { ...rule, alpha }, needed / items) !== "inconclusive";
      itemsNeeded[edge] = smallestEnough(items, mostItems, settles);
    }
    return verdict;
  }

  for (const { name, baseline, tests } of condition.stopped ? [] : condition.design) {
    const change = tests === "source" && baseline && measureChange(pairsOf(condition, name, baseline), noise);
    if (!change) continue;
    const { intervalAt, ...counts } = change;
    changes.set(name, { ...counts, interval: intervalAt(rule.alpha), level: 1 - rule.alpha });
  }
  const reasoning = judgeEdge("reasoning");
  const instruction = judgeEdge("instruction");
  const verdict = { reasoning, instruction, structure: strictStructure(reasoning, instruction) };
  return { verdict: Object.keys(itemsNeeded).length > 0 ? { ...verdict, itemsNeeded } : verdict, changes };
}
