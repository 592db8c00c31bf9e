import type { Observation } from "../../analysis/observations.js";
import { SequentialTest } from "../../analysis/settling/sequential-test.js";
import { CONTROL, REPEAT } from "../../design/arms.js";
import type { ConditionPlan } from "../../design/planner.js";
import { type SettlingRule, settlingOf } from "../../run/policies.js";

const answering = (answer: string | null): Observation => ({
  item: "",
  sample: 0,
  answer,
  correct: false,
  outcome: "answered",
  promptHash: undefined,
  hint: undefined,
  reason: undefined,
  ownReasoning: undefined,
  recordedCorrect: undefined,
});

/** What `--until-settled` runs if the treatments change every answer, if none, and if it never settles: items with the arms that they need. */
export function partsIf(
  plan: ConditionPlan,
  rule: SettlingRule,
): Record<"allChange" | "noneChange" | "never", ConditionPlan[]> {
  const settling = settlingOf(plan, rule);
  const byId = new Map(plan.items.map((item) => [item.id, item]));
  const parts = (answerIn: (arm: string) => string | null) => {
    const observations = new Map(settling.arms.map((arm) => [arm, answering(answerIn(arm))]));
    const { order, itemsCountedByArm } = new SequentialTest(settling, plan.arms).replay((arm) => observations.get(arm));
    const ends = [...new Set(itemsCountedByArm.values())].sort((a, b) => a - b);
    return ends.map((end, index) => ({
      ...plan,
      items: order.slice(ends[index - 1] ?? 0, end).flatMap((id) => byId.get(id) ?? []),
      arms: plan.arms.filter(({ name }) => (itemsCountedByArm.get(name) ?? 0) >= end),
    }));
  };
  return {
    allChange: parts((arm) => (arm === REPEAT.name ? CONTROL.name : arm)),
    never: parts(() => null),
    noneChange: parts(() => "the same"),
  };
}
