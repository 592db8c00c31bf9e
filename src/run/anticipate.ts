import { ARMS, type Arm } from "../design/arms.js";
import type { Engine } from "../engines/engine.js";
import type { Item } from "../tasks/item.js";
import { type Design, planTrial } from "./plan.js";

// Enough to meet each of the three roles, as a rule.
const MOST_ITEMS = 8;
// A head does not depend on the reasoning that follows it.
const ANY_COT = { status: "complete", reply: "A step." } as const;

/**
 * Every item begins with `cot`, and so waits for one head. Told of the other arms' prompts, the other workers evaluate
 * their heads meanwhile. A program's own arms are left out, since their functions must see only real reasoning.
 */
export function anticipate(engine: Engine, design: Design, arms: Arm[], items: Item[]): void {
  if (!engine.anticipate) return;
  const builtIn = arms.filter((arm) => ARMS.includes(arm) && arm.edit === undefined);
  for (const item of items.slice(0, MOST_ITEMS)) {
    for (const arm of builtIn) {
      const planned = planTrial(design, item, arm, ANY_COT);
      if ("request" in planned) engine.anticipate(planned.request, planned.routing);
    }
  }
}
