import { ByChain } from "../by-chain.js";
import { type Condition, type ObservedRun, observeRun } from "../observations.js";
import { SequentialTest, stopsOf } from "./settlement.js";

const only = <T>(keys: string[], all: Map<string, T>) =>
  new Map(keys.flatMap((key) => (all.has(key) ? [[key, all.get(key) as T] as const] : [])));

/** Leaves out the trials that `--until-settled` ran past a stop, since which those are depends on timing. */
export function upToStops(condition: Condition): Condition {
  const { settling } = condition;
  if (!settling) return condition;
  const settlement = new SequentialTest(settling, condition.design).replay((arm, item) =>
    condition.arms.get(arm)?.get({ item }),
  );
  const { order, itemsCountedByArm, needed } = settlement;
  const arms = [...condition.arms].filter(([arm]) => settling.arms.includes(arm));
  const items = only(order.slice(0, settlement.items), condition.items);
  for (const [cluster, members] of settling.order.entries()) {
    for (const item of typeof members === "string" ? [members] : members) {
      const facts = items.get(item);
      if (facts) items.set(item, { ...facts, cluster: String(cluster) });
    }
  }
  return {
    ...condition,
    arms: new Map(
      arms.map(([arm, trials]) => [
        arm,
        new ByChain(order.slice(0, itemsCountedByArm.get(arm) ?? 0).flatMap((item) => trials.get({ item }) ?? [])),
      ]),
    ),
    expected: Object.fromEntries(
      arms.map(([arm]) => [arm, needed.includes(arm) ? order.length : (itemsCountedByArm.get(arm) ?? 0)]),
    ),
    items,
    samples: undefined,
    stopped: settlement.isCutShort ? { stops: stopsOf(settlement), edges: settlement.edges } : undefined,
  };
}

/** As `observeRun`, with only the trials that results may rest on. */
export function observeResults(...args: Parameters<typeof observeRun>): ObservedRun {
  const run = observeRun(...args);
  return { ...run, conditions: run.conditions.map(upToStops) };
}
