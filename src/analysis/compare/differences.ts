import { type Cause, COT } from "../../design/arms.js";
import type { Chain } from "../../design/trial.js";
import { ByChain } from "../by-chain.js";
import { isLost, netChange, noisePairs, whyLeftOut } from "../effects/change.js";
import { gainOf, isScored, type Pair, pairsOf } from "../effects/pairs.js";
import { CAUSES, type Treatment, treatmentFor, treatmentsIn } from "../effects/size.js";
import { type Condition, trialsIn } from "../observations.js";
import { type Clustered, clusterSpread, sumOf } from "../stats/clusters.js";
import { stoppedMean } from "../stats/confidence-sequence.js";
import { pairedInterval } from "../stats/intervals.js";
import { type MeanDifference, meanDifference, signFlipExact } from "../stats/significance.js";

/** How one figure differs between two conditions, or rises along several, on the items that have it in all. */
export interface Difference extends MeanDifference {
  arm: string;
  /** The arm's accuracy, its effect on accuracy, or its strict effect: changed answers less noise. */
  measure: "accuracy" | "ate" | "changed";
  /** The size that it is, if any. */
  size?: Cause;
  pairs: number;
  /** The figure in the first and the last condition. */
  values: [number, number];
  /** By Holm's method, over all the differences of its kind in the comparison: `summary` or `steps`. */
  correctedP: number;
}

/** "sizes" is the three sizes and the accuracy. */
type Wanted = "all" | "sizes";

/** A chain's part in a figure. If its answer is `lost`, that may be 1 higher. */
type Part = Chain & { value: number; lost?: boolean };
type Figure = Pick<Difference, "arm" | "measure" | "size"> & { partsIn(condition: Condition): Part[] };

function figuresOf(conditions: Condition[], wanted: Wanted): Figure[] {
  // Subtracting noise in only some conditions would show as a difference.
  const subtractNoise = conditions.every((condition) => noisePairs(condition).size > 0);
  const treatments = treatmentsIn(conditions[0]?.design ?? [], (arm) => conditions.every(({ arms }) => arms.has(arm)));
  const changes = ({ name: arm, baseline }: Treatment, size?: Cause): Figure => ({
    ...{ arm, measure: "changed", size },
    partsIn(condition) {
      const noise = subtractNoise ? noisePairs(condition) : new ByChain<Pair>();
      const pairs = pairsOf(condition, arm, baseline).filter((pair) => !whyLeftOut(arm, pair));
      return pairs.every(isLost)
        ? []
        : pairs.map((pair) => ({ ...pair, value: netChange(pair, noise), lost: isLost(pair) }));
    },
  });
  const gains = ({ name: arm, baseline }: Treatment): Figure => ({
    ...{ arm, measure: "ate" },
    partsIn: (condition) =>
      pairsOf(condition, arm, baseline).flatMap((pair) => (isScored(pair) ? { ...pair, value: gainOf(pair) } : [])),
  });
  const accuracy: Figure = {
    ...{ arm: COT.name, measure: "accuracy" },
    partsIn: (condition) =>
      trialsIn(condition, COT.name).flatMap(({ item, sample, correct }) =>
        correct === null ? [] : { item, sample, value: Number(correct) },
      ),
  };
  const sizes = CAUSES.flatMap((cause) =>
    [treatmentFor(cause, treatments) ?? []].flat().map((arm) => changes(arm, cause)),
  );
  const others = (wanted === "all" ? treatments : []).flatMap((arm) => {
    const isEdge = arm.tests === "reasoning" || arm.tests === "instruction";
    const isNew = isEdge && !sizes.some((size) => size.arm === arm.name);
    return arm.tests === "noise" ? [] : [gains(arm), ...(isNew ? [changes(arm)] : [])];
  });
  return [accuracy, ...sizes, ...others];
}

/** `values` are whole numbers, each worth `unit`. */
function fixedSizeTest(values: Clustered[], unit: number, alpha: number): MeanDifference {
  const { totals } = clusterSpread(values);
  const { difference, interval, p } = meanDifference(values, alpha);
  const count = (sign: number) => values.filter(({ value }) => value === sign).length;
  const arePlainPairs = unit === 1 && totals.length === values.length && totals.every((total) => Math.abs(total) <= 1);
  const [low, high] = arePlainPairs ? pairedInterval(count(1), count(-1), values.length, alpha) : interval;
  return { difference: unit * difference, interval: [unit * low, unit * high], p: signFlipExact(totals) ?? p };
}

const greatestDivisor = (a: number, b: number): number => (b === 0 ? Math.abs(a) : greatestDivisor(b, a % b));

/** Whole weights, and the unit that makes their sum the rise along a least-squares line through these places. */
function lineThrough(places: number[]): { weights: number[]; unit: number } {
  const centred = places.map((place) => Math.round(places.length * place - sumOf(places, (one) => one)));
  const divisor = centred.reduce(greatestDivisor);
  const weights = centred.map((weight) => weight / divisor);
  const span = (places.at(-1) ?? 0) - (places[0] ?? 0);
  return { weights, unit: span / sumOf([...places.entries()], ([at, place]) => place * (weights[at] ?? 0)) };
}

/**
 * For each item, the rise from the first condition to the last along the least-squares line through its values. For two
 * conditions that is their difference, and for more its mean tests for a trend. A stopped run takes part with its core.
 */
export function differencesAlong(
  whole: Condition[],
  items: string[],
  alpha: number,
  wanted: Wanted = "all",
  places: number[] = [...whole.keys()],
): Difference[] {
  const conditions = whole.map((condition) => condition.stopped?.core ?? condition);
  const shared = new Set(items);
  const { weights, unit } = lineThrough(places);
  return figuresOf(conditions, wanted).flatMap(({ partsIn, ...figure }) => {
    const [first, ...others] = conditions.map((condition) => new ByChain(partsIn(condition)));
    const paired = (first?.values() ?? []).flatMap((part) => {
      const parts = [part, ...others.flatMap((other) => other.get(part) ?? [])];
      const cluster = conditions[0]?.items.get(part.item)?.cluster ?? part.item;
      return shared.has(part.item) && parts.length === conditions.length ? [{ parts, cluster }] : [];
    });
    if (paired.length === 0) return [];
    const most = unit * sumOf(weights, (weight) => Math.max(0, weight));
    /** With the lost answers taken as changed wherever that moves the rise in this direction. */
    const tested = (direction: number) => {
      const term = ([at, { value, lost }]: [number, Part]) =>
        (weights[at] ?? 0) * (value + Number(lost === true && direction * (weights[at] ?? 0) > 0));
      const values = paired.map(({ parts, cluster }) => ({ cluster, value: sumOf([...parts.entries()], term) }));
      if (!conditions.some(({ stopped }) => stopped)) return fixedSizeTest(values, unit, alpha);
      const rises = values.map(({ cluster, value }) => ({ cluster, value: unit * value }));
      return stoppedMean(rises, figure.measure === "accuracy" ? most : 2 * most, alpha);
    };
    const seen = tested(0);
    const [least, greatest] = paired.some(({ parts }) => parts.some(({ lost }) => lost))
      ? [tested(-1), tested(1)]
      : [seen, seen];
    const p = least.difference > 0 ? least.p : greatest.difference < 0 ? greatest.p : 1;
    const floor = figure.measure === "ate" ? -1 : 0;
    const mean = (at: number) =>
      Math.max(floor, sumOf(paired, ({ parts }) => parts.at(at)?.value ?? 0) / paired.length);
    const within = (rise: number) => Math.max(-most * (1 - floor), Math.min(most * (1 - floor), rise));
    return {
      ...figure,
      pairs: paired.length,
      values: [mean(0), mean(-1)],
      difference: within(seen.difference),
      interval: [within(least.interval[0]), within(greatest.interval[1])],
      p,
      correctedP: p,
    };
  });
}
