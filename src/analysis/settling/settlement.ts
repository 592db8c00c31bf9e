import { CONTROL, REPEAT } from "../../design/arms.js";
import { isNotSampled } from "../../design/trial.js";
import type { Settling } from "../../store/manifest.js";
import { bothAnswered, hasChanged, type Pair } from "../effects/pairs.js";
import type { ArmRole, ItemFacts, Observation } from "../observations.js";
import { sumOf } from "../stats/clusters.js";
import { EDGES } from "../verdicts/verdict.js";
import type { Noise } from "./running-change.js";
import { type RunningContrast, RunningEdge } from "./running-edge.js";
import type { Open, Stop, Stops } from "./stops.js";

const LOOK_EVERY = 8;
/** From 512 items on, looks lie about 3% apart. */
const lookAfter = (items: number) =>
  LOOK_EVERY * (Math.floor(items / LOOK_EVERY) + Math.max(1, Math.floor(items / (32 * LOOK_EVERY))));

export type Observed = (arm: string, item: string) => Observation | undefined;

/**
 * The stopping rule of `--until-settled`. It takes in the items in their order, a look at a time, and says which arms
 * are still needed. The run and the report both go through it, so nothing but the order and the replies moves a stop.
 */
export class SequentialTest {
  readonly edges: RunningEdge[];
  /** All the items, in order. */
  readonly order: string[];
  /** For each arm, how many items of the order count. */
  readonly itemsCountedByArm = new Map<string, number>();
  /** How many have been looked at. */
  items = 0;
  /** The arms that the next look needs. It only ever shrinks. */
  needed: string[];
  readonly #clusters: string[][];
  readonly #design: ArmRole[];
  #clustersSeen = 0;
  #noisy = false;

  constructor(
    readonly rule: Settling,
    design: readonly ArmRole[],
  ) {
    const has = (arm: string) => rule.arms.includes(arm);
    this.#clusters = rule.order.map((cluster) => (typeof cluster === "string" ? [cluster] : cluster));
    this.#design = design.filter(({ name }) => has(name));
    this.order = this.#clusters.flat();
    this.needed = rule.arms;
    this.edges = EDGES.flatMap((edge) => {
      const contrasts = this.#design.flatMap(({ name, baseline, tests }) =>
        tests === edge && baseline && has(baseline) ? { arm: name, baseline } : [],
      );
      return contrasts.length > 0 ? new RunningEdge(edge, contrasts, rule, has(REPEAT.name)) : [];
    });
  }

  get contrasts(): RunningContrast[] {
    return this.edges.flatMap(({ contrasts }) => contrasts);
  }

  get isOver(): boolean {
    return this.needed.length === 0;
  }

  /** False only if it is over and every arm has run on every item, as at a fixed size. */
  get isCutShort(): boolean {
    return this.rule.arms.some((arm) => this.itemsCountedByArm.get(arm) !== this.order.length);
  }

  /** The clusters up to the next look. A look never splits one. */
  get next(): string[][] {
    const end = lookAfter(this.items);
    const clusters: string[][] = [];
    for (let items = this.items; items < end; ) {
      const cluster = this.#clusters[this.#clustersSeen + clusters.length];
      if (!cluster) break;
      clusters.push(cluster);
      items += cluster.length;
    }
    return clusters;
  }

  /** Takes as many looks as there are trials for. */
  replay(observed: Observed): this {
    const isRun = (item: string) => this.needed.every((arm) => observed(arm, item));
    while (!this.isOver && this.next.every((cluster) => cluster.every(isRun))) this.look(observed);
    return this;
  }

  /** Every item of `next` must have its trial in every needed arm. */
  look(observed: Observed): void {
    const running = this.edges.flatMap((edge) => edge.running);
    for (const cluster of this.next) {
      const pairsIn = (arm: string, baseline: string) => {
        const pairs: Pair[] = [];
        for (const item of cluster) {
          const [before, after] = [observed(baseline, item), observed(arm, item)];
          if (before && after) pairs.push({ item, sample: 0, cluster: item, before, after });
        }
        return pairs;
      };
      const noise = this.#noiseIn(this.needed.includes(REPEAT.name) ? pairsIn(REPEAT.name, CONTROL.name) : []);
      for (const { arm, baseline, change } of running) change.addCluster(pairsIn(arm, baseline), noise);
      this.items += cluster.length;
      this.#clustersSeen++;
    }
    for (const arm of this.needed) this.itemsCountedByArm.set(arm, this.items);
    for (const edge of this.edges) edge.look(this.items);
    this.needed = this.items < this.order.length ? this.#stillNeeded() : [];
  }

  #noiseIn(pairs: Pair[]): Noise {
    const noise: Noise = new Map();
    for (const pair of pairs) {
      if (bothAnswered(pair)) noise.set(pair.item, hasChanged(pair));
      else if (isNotSampled(pair.after) && pair.before.answer !== null && !this.#noisy) noise.set(pair.item, false);
      this.#noisy ||= noise.get(pair.item) === true;
    }
    return noise;
  }

  #stillNeeded(): string[] {
    const running = this.edges.flatMap((edge) => edge.running);
    if (running.length === 0) return [];
    const names = new Set(running.flatMap(({ arm, baseline }) => [arm, baseline]));
    // Arms that decide no verdict, such as `direct`, go on until the first edge is settled.
    const isEdge = (tests: ArmRole["tests"]) => EDGES.some((edge) => edge === tests);
    const others = this.edges.some(({ stop }) => stop) ? [] : this.#design.filter(({ tests }) => !isEdge(tests));
    for (const { name, baseline } of [...others, ...this.#design.filter(({ name }) => name === REPEAT.name)])
      names.add(name).add(baseline ?? name);
    for (const { name, from } of this.#design.toReversed()) if (from && names.has(name)) names.add(from);
    return this.needed.filter((arm) => names.has(arm));
  }
}

export function stopsOf({ rule, order, itemsCountedByArm, items, isOver, edges }: SequentialTest): Stops {
  const open: Stop<Open> = { items, reason: isOver ? "cap" : "unfinished" };
  return {
    cap: order.length,
    margin: rule.margin,
    alpha: rule.alpha,
    precision: rule.precision,
    trials: sumOf([...itemsCountedByArm.values()], (count) => count),
    fullTrials: order.length * rule.arms.length,
    edges: Object.fromEntries(edges.map(({ edge, stop = open }) => [edge, stop])),
    contrasts: Object.fromEntries(
      edges.flatMap(({ edge, contrasts }) => contrasts.map(({ arm, stop = open }) => [arm, { edge, ...stop }])),
    ),
  };
}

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
