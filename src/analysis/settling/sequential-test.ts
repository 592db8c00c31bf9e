import { type Edge, REPEAT } from "../../design/arms.js";
import type { Settling } from "../../store/manifest.js";
import { type Observed, pairing } from "../effects/pairs.js";
import { sharesOf, type Treatment, treatmentFor, treatmentsIn } from "../effects/size.js";
import type { ArmRole, ItemFacts } from "../observations.js";
import { sumOf } from "../stats/clusters.js";
import { smallestEnough } from "../stats/distributions.js";
import { binomialInterval } from "../stats/intervals.js";
import { EDGES } from "../verdicts/verdict.js";
import { Bets } from "./bets.js";
import type { ContrastReason, Open, Stop, Stops } from "./stops.js";

const CORE_ITEMS = 64;
/** An exact interval reaches furthest from its estimate a little to one side of a half. */
const WIDEST_AT = [0.5, 0.48, 0.46, 0.44, 0.42, 0.4, 0.35, 0.3];

/** The items of the core: with a precision, the fewest that give any size to that. */
export function coreSize({ precision, alpha }: Pick<Settling, "precision" | "alpha">): number {
  if (precision === undefined) return CORE_ITEMS;
  const isEnough = (n: number) => WIDEST_AT.every((p) => binomialInterval(p * n, n, alpha)[1] - p <= precision);
  return smallestEnough(1, 1_000_000, isEnough) ?? 1_000_000;
}

interface RunningContrast extends Treatment {
  bets: Bets;
  pairOf: ReturnType<typeof pairing>;
  /** How many it has taken in. */
  clusters: number;
  stop?: Stop<ContrastReason>;
}

interface RunningEdge {
  edge: Edge;
  /** The size's treatment. */
  main: RunningContrast;
  contrasts: RunningContrast[];
  stop?: Stop<"present" | "absent">;
}

/**
 * The rule of `--until-settled`: first a core of a fixed size, then all the treatments of each edge that is still open,
 * a cluster at a time. The run and the report both go through it, so nothing but the order and the replies moves a stop.
 */
export class SequentialTest {
  readonly edges: RunningEdge[];
  /** All the items, in order. */
  readonly order: string[];
  readonly coreArms: string[];
  /** The rule's number, taken on to the end of a cluster. */
  readonly coreItems: number;
  readonly noiseless: boolean;
  /** For each arm, how many items of the order count. */
  readonly itemsCountedByArm = new Map<string, number>();
  /** The arms that the next look needs, as far as `upTo`. */
  needed: string[];
  readonly #clusters: string[][];
  /** The number of items in the first 0, 1, 2 and more clusters. */
  readonly #ends = [0];
  readonly #design: ArmRole[];
  #clustersWanted: number;

  constructor(
    readonly rule: Settling,
    design: readonly ArmRole[],
  ) {
    const has = (arm: string) => rule.arms.includes(arm);
    this.#design = design.filter(({ name }) => has(name));
    this.#clusters = rule.order.map((cluster) => [cluster].flat());
    for (const { length } of this.#clusters) this.#ends.push((this.#ends.at(-1) ?? 0) + length);
    this.order = this.#clusters.flat();
    this.noiseless = rule.exact === true || !has(REPEAT.name);

    const treatments = treatmentsIn(design, has);
    this.edges = EDGES.flatMap((edge) => {
      const contrasts = sharesOf(edge, treatments).map((arm) => ({
        ...arm,
        bets: new Bets(arm, this.noiseless),
        pairOf: pairing(design, arm.name, arm.baseline),
        clusters: 0,
      }));
      const main = contrasts.find(({ name }) => name === treatmentFor(edge, treatments)?.name);
      return main ? { edge, main, contrasts } : [];
    });
    const later = this.edges.flatMap(({ main, contrasts }) => contrasts.filter((contrast) => contrast !== main));
    this.coreArms = this.#withNeeds(this.#design.filter((arm) => !later.some(({ name }) => name === arm.name)));
    this.#clustersWanted = this.#ends.findIndex((end) => end >= Math.min(rule.core ?? 0, this.order.length));
    this.coreItems = this.upTo;
    this.needed = this.coreArms;
  }

  get isOver(): boolean {
    return this.needed.length === 0;
  }

  /** How many items every needed arm has been looked at on. */
  get from(): number {
    return Math.min(this.upTo, ...this.needed.map((arm) => this.itemsCountedByArm.get(arm) ?? 0));
  }

  get upTo(): number {
    return this.#ends[this.#clustersWanted] ?? 0;
  }

  get #running(): RunningContrast[] {
    return this.edges.flatMap(({ contrasts }) => contrasts.filter(({ stop }) => !stop));
  }

  /** If nothing more is settled. */
  get mostTrialsLeft(): number {
    const goingOn = this.isOver ? [] : this.#neededBy(this.#running);
    const left = (arm: string) =>
      (goingOn.includes(arm) ? this.order.length : this.upTo) - (this.itemsCountedByArm.get(arm) ?? 0);
    return (this.rule.samples ?? 1) * sumOf([...new Set([...goingOn, ...this.needed])], left);
  }

  /** About how many times the items so far the last edge will take, if the rates hold. */
  get growthNeeded(): number {
    const growths = this.edges.map(({ contrasts, stop }) => {
      const until = (side: "above" | "below") =>
        contrasts.flatMap(({ bets, stop }) => (stop ? [] : bets.growthUntil(side, this.rule)));
      return stop ? 0 : Math.min(...until("above"), Math.max(...until("below")));
    });
    return Math.max(...growths);
  }

  #withNeeds(arms: ArmRole[]): string[] {
    const names = new Set(arms.flatMap(({ name, baseline, tests }) => (tests === "benefit" ? name : [name, baseline])));
    for (const { name, from } of this.#design.toReversed()) if (names.has(name)) names.add(from);
    return this.rule.arms.filter((arm) => names.has(arm));
  }

  #neededBy = (running: ArmRole[]) =>
    running.length === 0 ? [] : this.#withNeeds([...running, ...this.#design.filter(({ tests }) => tests === "noise")]);

  #chainsOf = (item: string) => Array.from({ length: this.rule.samples ?? 1 }, (_, sample) => ({ item, sample }));
  #isRun = (observed: Observed, arm: string, item: string) => this.#chainsOf(item).every((one) => observed(arm, one));

  /** Takes the next look, if there are trials for it. */
  look(observed: Observed): boolean {
    const { upTo, needed } = this;
    const isThere = (arm: string) =>
      this.order.slice(this.itemsCountedByArm.get(arm), upTo).every((item) => this.#isRun(observed, arm, item));
    if (this.isOver || !needed.every(isThere)) return false;
    const inCore = this.itemsCountedByArm.size === 0;
    for (const arm of needed) this.itemsCountedByArm.set(arm, upTo);
    for (const edge of this.edges) {
      for (const contrast of inCore ? [edge.main] : edge.contrasts)
        if (!contrast.stop) this.#takeIn(contrast, this.#clustersWanted, observed);
      this.#decide(edge);
    }
    // The treatments that were not in the core catch up first.
    if (this.#running.every(({ clusters }) => clusters === this.#clustersWanted)) this.#clustersWanted++;
    this.needed = this.#clustersWanted < this.#ends.length ? this.#neededBy(this.#running) : [];
    return true;
  }

  /** Takes as many looks as there are trials for. */
  replay(observed: Observed): this {
    if (this.rule.core === undefined) this.#takeAllThatRan(observed);
    else while (this.look(observed));
    return this;
  }

  /** For a run with no core, which some other rule stopped: each arm counts as far as its first gap. */
  #takeAllThatRan(observed: Observed): void {
    const gapIn = (arm: string) =>
      this.#clusters.findIndex((ids) => !ids.every((id) => this.#isRun(observed, arm, id)));
    const clustersRun = (arm: string) => (gapIn(arm) < 0 ? this.#clusters.length : gapIn(arm));
    for (const arm of this.rule.arms) this.itemsCountedByArm.set(arm, this.#ends[clustersRun(arm)] ?? 0);
    for (const edge of this.edges) {
      for (const contrast of edge.contrasts)
        this.#takeIn(contrast, Math.min(...this.#neededBy([contrast]).map(clustersRun)), observed);
      this.#decide(edge);
    }
    this.needed = this.#neededBy(this.#running.filter(({ clusters }) => clusters < this.#clusters.length));
  }

  #takeIn(contrast: RunningContrast, upToCluster: number, observed: Observed): void {
    for (const items of this.#clusters.slice(contrast.clusters, upToCluster)) {
      const pairs = items.flatMap(this.#chainsOf).flatMap((chain) => contrast.pairOf(observed, chain, "") ?? []);
      contrast.bets.addCluster(pairs, observed);
    }
    contrast.clusters = upToCluster;
  }

  #itemsIn = ({ clusters }: RunningContrast) => this.#ends[clusters] ?? 0;
  itemsOf = ({ contrasts }: RunningEdge) => Math.max(...contrasts.map(this.#itemsIn));

  #decide(edge: RunningEdge): void {
    const running = edge.contrasts.filter(({ stop }) => !stop);
    const over = running.filter(({ bets }) => bets.lies("above", this.rule));
    for (const contrast of running) {
      const side = over.includes(contrast) ? "over-margin" : contrast.bets.lies("below", this.rule) && "under-margin";
      if (side || over.length > 0) contrast.stop = { items: this.#itemsIn(contrast), reason: side || "outweighed" };
    }
    if (over.length > 0) edge.stop = { items: Math.min(...over.map(this.#itemsIn)), reason: "present" };
    else if (edge.contrasts.every(({ stop }) => stop)) edge.stop ??= { items: this.itemsOf(edge), reason: "absent" };
  }

  get stops(): Stops {
    const { margin, alpha, precision, arms, samples = 1 } = this.rule;
    const reason: Open = this.isOver ? "cap" : "unfinished";
    const ofContrasts = this.edges.flatMap(({ edge, contrasts }) =>
      contrasts.map((one) => [one.name, { edge, ...(one.stop ?? { items: this.#itemsIn(one), reason }) }]),
    );
    return {
      cap: this.order.length,
      core: this.coreItems,
      ...{ margin, alpha, precision },
      trials: samples * sumOf([...this.itemsCountedByArm.values()], (count) => count),
      fullTrials: samples * this.order.length * arms.length,
      edges: Object.fromEntries(this.edges.map((one) => [one.edge, one.stop ?? { items: this.itemsOf(one), reason }])),
      contrasts: Object.fromEntries(ofContrasts),
    };
  }
}

/**
 * The order that `--until-settled` takes items in: whole clusters, each placed by its first item's key. Keys are random
 * numbers that depend on no other item, so two runs with one seed have the items that they share in the same order.
 */
export function settlingOrder(items: Map<string, ItemFacts>, shuffleKey: (item: string) => number): Settling["order"] {
  const clusters = new Map<string, { first: string; all: string[]; key: number }>();
  for (const [item, { cluster }] of items) {
    if (!clusters.get(cluster)?.all.push(item))
      clusters.set(cluster, { first: item, all: [item], key: shuffleKey(item) });
  }
  return [...clusters.values()].sort((a, b) => a.key - b.key).map(({ first, all }) => (all.length > 1 ? all : first));
}
