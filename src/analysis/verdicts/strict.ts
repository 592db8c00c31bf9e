import { type Cause, type Edge, treatmentOf } from "../../design/arms.js";
import { type Change, type MeasuredChange, measureChange, noisePairs } from "../effects/change.js";
import { hasSamePrompt, haveFixedSize, observedIn, type Pair, pairsOf } from "../effects/pairs.js";
import {
  CAUSES,
  type Size,
  type Sizes,
  sharesOf,
  type Treatment,
  treatmentFor,
  treatmentsIn,
} from "../effects/size.js";
import { percent, roughPercent } from "../figures.js";
import { type Condition, trialsIn } from "../observations.js";
import type { StrictRule } from "../options.js";
import { type Sentence, say, tally, textOf } from "../sentence.js";
import { Bets, FOR_THE_CAP } from "../settling/bets.js";
import { smallestEnough } from "../stats/distributions.js";
import { itemsToRuleOut } from "../stats/power.js";
import { leftOutView } from "../views.js";
import { EDGES, type EdgeVerdict, type Structure, structureOf } from "./verdict.js";

export type StrictEdge = EdgeVerdict | "inconclusive";

export interface StrictVerdict {
  reasoning: StrictEdge;
  instruction: StrictEdge;
  structure: Structure | "inconclusive";
  /** For each inconclusive edge: the items that would settle it if the rates held. Null if a million would not. */
  itemsNeeded?: Partial<Record<Edge, number | null>>;
  /** For each inconclusive edge: why, and what would settle it, in words. */
  whyOpen?: Partial<Record<Edge, string>>;
}

const MOST_ITEMS = 1_000_000;

type Interval = [number, number];

/** A treatment, with its share of alpha and the interval that decides. */
interface Evidence extends Treatment {
  share: number;
  pairs: Pair[];
  change: MeasuredChange;
  interval: Interval;
}

/** `absent` needs all treatments under the margin at once, so only the lower bound shares alpha. */
const fixedInterval = (change: MeasuredChange, share: number, alpha: number, growth = 1): Interval => [
  change.lowerAt(2 * alpha * share, growth),
  change.upperAt(alpha, growth),
];

/** What the bets show and, for a treatment that ran on every item, the exact tests at the cap. */
function stoppedInterval(condition: Condition, treated: Omit<Evidence, "interval">, alpha: number): Interval {
  const { name, share, pairs, change } = treated;
  const { stops, noiseless = false } = condition.stopped ?? {};
  const clusters = new Map<string, Pair[]>();
  for (const pair of pairs) if (!clusters.get(pair.cluster)?.push(pair)) clusters.set(pair.cluster, [pair]);
  const bets = new Bets(treated, noiseless);
  for (const cluster of clusters.values()) bets.addCluster(cluster, observedIn(condition));
  const [low, high] = bets.bounds(alpha);
  if (stops?.contrasts[name]?.items !== stops?.cap) return [low, high];
  return [
    Math.max(low, change.lowerAt(2 * alpha * share * FOR_THE_CAP.above)),
    Math.min(high, change.upperAt(2 * alpha * FOR_THE_CAP.below)),
  ];
}

/** The core's interval, but for an end that is on another side of the margin than that of the test that decides. */
function agreeingWith([testLow, testHigh]: Interval, [low, high]: Interval, margin: number): Interval {
  return [low > margin === testLow > margin ? low : testLow, high < margin === testHigh < margin ? high : testHigh];
}

function judge(intervals: Interval[], margin: number): StrictEdge {
  if (intervals.some(([low]) => low > margin)) return "present";
  return intervals.every(([, high]) => high < margin) ? "absent" : "inconclusive";
}

/** What keeps this treatment from being ruled out, where more items would not help. */
export function obstacle(
  name: string,
  change: Omit<Change, "interval" | "level">,
  margin: number,
): Sentence | undefined {
  const { pairs, answersLost, changed, noise, leftOut } = change;
  const what = treatmentOf(name);
  if (leftOut.identicalPrompts > pairs)
    return say`${what} left ${tally(leftOut.identicalPrompts, { arm: name, view: leftOutView("identicalPrompts") })} prompts as they were, and tested only ${pairs}. Leave out the arm ${name}, or give it something to change`;
  if (pairs === 0) return `${what} had no answer to be compared with`;
  if (answersLost >= (margin / 2) * pairs)
    return say`${tally(answersLost, { arm: name, view: "strict-lost" }, pairs)} trials have no answer after ${what}. Read them with docot show, and mend what they lack`;
  if (noise > 0 && changed >= margin * pairs && changed / pairs - noise <= margin)
    return `${roughPercent(noise)} of answers change on asking again, and ${what} may be what decides them. An engine with no noise would tell`;
  return undefined;
}

function whyOpen(edge: Evidence[], items: number, itemsNeeded: number | null, { margin, alpha }: StrictRule): string {
  const open = edge.filter(({ interval }) => interval[1] >= margin).sort((a, b) => b.share - a.share);
  const [cause] = open.flatMap((one) => obstacle(one.name, one.change, margin) ?? []);
  if (cause) {
    // Mending the obstacle alone would not settle these.
    const tooFew = items < itemsToRuleOut(margin, alpha) ? "there are too few items, and " : "";
    return `A dependence on the ${edge[0]?.tests} cannot be ruled out, since ${tooFew}${textOf(cause)}.`;
  }
  const rough =
    itemsNeeded && (itemsNeeded < 1000 ? itemsNeeded : Number(itemsNeeded.toPrecision(2)).toLocaleString("en"));
  return `The effect of ${treatmentOf(open[0]?.name ?? "")} could be above or below the margin of ${percent(margin)}${rough ? `; about ${rough} items would tell` : ""}.`;
}

function strictStructure(reasoning: StrictEdge, instruction: StrictEdge): StrictVerdict["structure"] {
  if (reasoning === "untested" || instruction === "untested") return "untested";
  if (reasoning === "inconclusive" || instruction === "inconclusive") return "inconclusive";
  return structureOf(reasoning, instruction);
}

function evidenceIn(condition: Condition, { alpha }: StrictRule): Evidence[] {
  const { design, arms, stopped, settling } = condition;
  const noise = noisePairs(condition);
  const treatments = treatmentsIn(design, (arm) => (stopped && settling ? settling.arms.includes(arm) : arms.has(arm)));
  const others = treatments.flatMap((arm) => (arm.tests === "source" ? { ...arm, share: 1 / 2 } : []));
  return [...EDGES.flatMap((edge) => sharesOf(edge, treatments)), ...others].map((arm) => {
    const pairs = pairsOf(condition, arm.name, arm.baseline);
    const treated = { ...arm, pairs, change: measureChange(arm.name, pairs, noise) };
    const isFixed = !stopped || (arm.tests === "source" && stopped.core);
    const interval = isFixed
      ? fixedInterval(treated.change, arm.share, alpha)
      : stoppedInterval(condition, treated, alpha);
    return { ...treated, interval };
  });
}

function sizeOf(
  cause: Cause,
  all: Evidence[],
  { stopped }: Condition,
  { margin, alpha }: StrictRule,
): Size | undefined {
  const evidence = all.find(({ name }) => name === treatmentFor(cause, all)?.name);
  if (!evidence) return undefined;
  const { name: arm, baseline, share } = evidence;
  const core = stopped?.core;
  const pairs = core ? pairsOf(core, arm, baseline) : evidence.pairs;
  const change = core ? measureChange(arm, pairs, noisePairs(core)) : evidence.change;
  if (change.effect === null || pairs.every(hasSamePrompt)) return undefined;
  const interval = core
    ? agreeingWith(evidence.interval, fixedInterval(change, share, alpha), margin)
    : evidence.interval;
  const { changed, answersLost, noise } = change;
  const effect = Math.min(interval[1], Math.max(interval[0], change.effect));
  return { arm, effect, interval, changed, pairs: change.pairs, answersLost, noise };
}

/**
 * Judges each edge by how many answers its treatments change. Also gives those figures, by treated arm, and the sizes.
 * `mostItems` ends the search for the items that an inconclusive edge needs.
 */
export function strictAnalysis(
  condition: Condition,
  rule: StrictRule,
  mostItems = MOST_ITEMS,
): { verdict: StrictVerdict; changes: Map<string, Change>; sizes: Sizes } {
  const { margin, alpha } = rule;
  const all = evidenceIn(condition, rule);
  const isTried = ({ pairs }: Evidence) => !pairs.every(hasSamePrompt);
  const open: Pick<StrictVerdict, "itemsNeeded" | "whyOpen"> = {};

  function judgeEdge(edge: Edge): StrictEdge {
    const tested = all.filter(({ tests }) => tests === edge);
    const isUnfinished = condition.stopped?.stops.edges[edge]?.reason === "unfinished";
    if (!tested.some(isTried) && !isUnfinished) return "untested";
    const verdict = judge(
      tested.map(({ interval }) => interval),
      margin,
    );
    if (verdict !== "inconclusive") return verdict;
    const items = Math.max(
      ...tested.map(({ name }) => new Set(trialsIn(condition, name).map(({ item }) => item)).size),
    );
    const grown = (needed: number) =>
      tested.map(({ change, share }) => fixedInterval(change, share, alpha, needed / items));
    const needed = smallestEnough(items + 1, mostItems, (count) => judge(grown(count), margin) !== "inconclusive");
    open.itemsNeeded = { ...open.itemsNeeded, [edge]: needed };
    open.whyOpen = {
      ...open.whyOpen,
      [edge]: isUnfinished ? `The run has not settled the ${edge} yet.` : whyOpen(tested, items, needed, rule),
    };
    return verdict;
  }

  const [reasoning, instruction] = [judgeEdge("reasoning"), judgeEdge("instruction")];
  const changes = all.flatMap((evidence): [string, Change][] => {
    const { name, change, share, pairs } = evidence;
    const { lowerAt, upperAt, ...counts } = change;
    const interval =
      condition.stopped && haveFixedSize(condition, pairs)
        ? agreeingWith(evidence.interval, fixedInterval(change, share, alpha), margin)
        : evidence.interval;
    const counted = isTried(evidence) || counts.pairs > 0;
    return counted ? [[name, { ...counts, interval, level: 1 - 2 * alpha * share }]] : [];
  });
  const sizes = CAUSES.map((cause) => [cause, sizeOf(cause, all, condition, rule)]).filter(([, size]) => size);
  return {
    verdict: { reasoning, instruction, structure: strictStructure(reasoning, instruction), ...open },
    changes: new Map(changes),
    sizes: Object.fromEntries(sizes),
  };
}
