import { withoutBoxes } from "../tasks/answers/boxed.js";
import { EXPRESSION } from "../tasks/formats/expression.js";
import type { Item } from "../tasks/item.js";

/** The gold reasoning to hand over. A solution that boxes its answer is cut there, or the gold arms would test copying. */
export function goldReasoning({ reasoning, question }: Item): string | undefined {
  if (!reasoning || withoutBoxes(reasoning) === reasoning) return reasoning;
  return withoutBoxes(EXPRESSION.reasoningIn(reasoning, { question }) ?? reasoning).trim();
}
