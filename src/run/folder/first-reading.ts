import type { TrialLog } from "../../store/trial-log.js";
import { askedOf } from "../../tasks/asked.js";
import { contentOf, type Item } from "../../tasks/item.js";
import type { CellPlan } from "../cell.js";

/** The plan with its items as docot 0.1 read them, if that is how the log holds them. */
export function asFirstRead(plan: CellPlan, log: TrialLog): CellPlan {
  const { id, design, items, arms } = plan;
  const { earlierReading, format } = design.task;
  if (!earlierReading) return plan;
  const earlier = <T extends Item>(item: T): T => {
    const { question, options, answer } = earlierReading.get(contentOf(item)) ?? item;
    return { ...item, question, options, answer };
  };
  const isHeldSo = (item: Item) =>
    arms.some((arm) => log.get(id, item.id, arm.name)?.question === askedOf(earlier(item)).question);
  if (!items.some(isHeldSo)) return plan;
  const demonstrations = design.demonstrations
    .map(earlier)
    .map((shown) => ({ ...shown, conclusion: format.conclusion(shown.answer) }));
  return { ...plan, items: items.map(earlier), design: { ...design, demonstrations } };
}
