import { ByChain } from "../by-chain.js";
import { observedIn } from "../effects/pairs.js";
import { type Condition, type ObservedRun, observeRun, trialsIn } from "../observations.js";
import { SequentialTest } from "./sequential-test.js";

/** Leaves out the trials that `--until-settled` ran past a stop, since which those are depends on timing. */
export function upToStops(condition: Condition): Condition {
  const { settling } = condition;
  if (!settling) return condition;
  const test = new SequentialTest(settling, condition.design).replay(observedIn(condition));
  const { samples = 1 } = settling;
  const places = new Map(test.order.map((item, place) => [item, place]));
  const clusters = settling.order.flatMap((members, cluster) => [members].flat().map(() => String(cluster)));

  const partOf = (arms: string[], itemsIn: (arm: string) => number): Condition => {
    const trialsOf = (arm: string) =>
      trialsIn(condition, arm)
        .filter(({ item, sample }) => sample < samples && (places.get(item) ?? places.size) < itemsIn(arm))
        .sort((a, b) => a.sample - b.sample || Number(places.get(a.item)) - Number(places.get(b.item)));
    const items = test.order.slice(0, Math.max(0, ...arms.map(itemsIn))).flatMap((item, place) => {
      const facts = condition.items.get(item);
      return facts ? [[item, { ...facts, cluster: clusters[place] ?? item }] as const] : [];
    });
    return {
      ...condition,
      arms: new Map(arms.map((arm) => [arm, new ByChain(trialsOf(arm))])),
      expected: {},
      items: new Map(items),
      samples: samples > 1 ? samples : undefined,
    };
  };

  const counted = (arm: string) => test.itemsCountedByArm.get(arm) ?? 0;
  const wanted = (arm: string) =>
    !test.needed.includes(arm) ? counted(arm) : test.itemsCountedByArm.size === 0 ? test.coreItems : places.size;
  const arms = settling.arms.filter((arm) => wanted(arm) > 0);
  // An interrupted core is shown as far as it got, as any unfinished run of a fixed size is.
  const shown = (arm: string) => Math.max(counted(arm), test.coreArms.includes(arm) ? test.coreItems : 0);
  const core = test.coreItems > 0 ? partOf(test.coreArms, () => test.coreItems) : undefined;
  return {
    ...partOf(arms, shown),
    expected: Object.fromEntries(arms.map((arm) => [arm, samples * wanted(arm)])),
    stopped: { stops: test.stops, noiseless: test.noiseless, places, core },
  };
}

/** As `observeRun`, with only the trials that results may rest on. */
export function observeResults(...args: Parameters<typeof observeRun>): ObservedRun {
  const run = observeRun(...args);
  return { ...run, conditions: run.conditions.map(upToStops) };
}
