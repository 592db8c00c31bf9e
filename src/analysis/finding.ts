import type { Edge } from "../interventions/arms.js";
import { type Contrasts, contrastsOf, type Verdict } from "./verdict.js";

function clause(edge: Edge, verdict: Verdict, contrasts: Contrasts): string {
  if (verdict[edge] === "present") return `the answer depends on the ${edge}`;
  if (verdict[edge] === "untested") return `the effect of the ${edge} was not tested`;

  const tested = contrastsOf(edge, contrasts);
  const most = tested.reduce((a, b) => (b.changed / b.pairs > a.changed / a.pairs ? b : a));
  // "Not significant" speaks of accuracy alone, so changed answers are always told beside it.
  if (most.changed > 0) {
    return `changing the ${edge} did not move accuracy detectably, yet it changed up to ${most.changed} of ${most.pairs} answers (${most.arm}), so dependence on it is not ruled out`;
  }
  const treated = tested.filter(({ identicalPrompts, pairs }) => identicalPrompts < pairs);
  if (treated.length === 0) return `the treatments left the ${edge} as it was, so they show nothing about it`;
  const answered = Math.max(...treated.map(({ pairs, unanswered }) => pairs - unanswered));
  if (answered === 0) return `no answers were found to compare, so nothing is shown about the ${edge}`;
  return `changing the ${edge} changed none of ${answered} answers`;
}

/** One sentence on what a verdict means. */
export function finding(verdict: Verdict, contrasts: Contrasts): string {
  const sentence = `${clause("reasoning", verdict, contrasts)}; ${clause("instruction", verdict, contrasts)}.`;
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}
