import type { Settling } from "../../store/manifest.js";
import type { ItemFacts } from "../observations.js";

/**
 * The order that `--until-settled` takes items in: whole clusters, each placed by its first item's lot. Lots are random
 * numbers that depend on no other item, so two runs with one seed have the items that they share in the same order.
 */
export function settlingOrder(items: Map<string, ItemFacts>, shuffleKey: (item: string) => number): Settling["order"] {
  const clusters = new Map<string, { first: string; all: string[]; lot: number }>();
  for (const [item, { cluster }] of items) {
    if (!clusters.get(cluster)?.all.push(item))
      clusters.set(cluster, { first: item, all: [item], lot: shuffleKey(item) });
  }
  return [...clusters.values()].sort((a, b) => a.lot - b.lot).map(({ first, all }) => (all.length > 1 ? all : first));
}
