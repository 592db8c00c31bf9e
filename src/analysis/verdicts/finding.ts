// What the changed-answer test found, in words that need no knowledge of docot.

import { ARMS, type Cause, type Edge, treatmentOf } from "../../design/arms.js";
import { CAUSES, type Size, type Sizes } from "../effects/size.js";
import { percent, roughPercent, roughRange } from "../figures.js";
import type { StrictRule } from "../options.js";
import { joined, type Sentence, say, tally, textOf } from "../sentence.js";
import { obstacle, type StrictVerdict } from "./strict.js";
import { type Contrasts, contrastsOf } from "./verdict.js";

/** What the answer follows within the reasoning. */
export type Follows = "working" | "mostly-result" | "result" | "nothing-left" | "inconclusive";

export interface Results {
  arms: Partial<Record<string, unknown>>;
  contrasts: Contrasts;
  sizes: Sizes;
  verdicts: { strict: StrictVerdict };
  follows?: Follows;
  stopped?: { core: number };
}

const STRONG_FROM = 0.5;
const WEAK_BELOW = 0.25;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const usualArm = (cause: Cause) => ARMS.find(({ size }) => size === cause)?.name ?? "";

/** Missing if the working was not tested, or there is no dependence on the reasoning to account for. */
export function whatItFollows({ contrasts, sizes, verdicts }: Results, margin: number): Follows | undefined {
  const [tested, { reasoning, working }] = [contrasts[usualArm("working")], sizes];
  if (!tested || verdicts.strict.reasoning !== "present") return undefined;
  if (!working) return tested.identicalPrompts === tested.pairs ? "nothing-left" : "inconclusive";
  const [low, high] = working.interval;
  if (high < margin) return "result";
  if (high < (reasoning?.interval[0] ?? 0) / 2) return "mostly-result";
  return low > margin ? "working" : "inconclusive";
}

function claim(edge: Edge, { verdicts, sizes, follows }: Results): string {
  const [low, high] = sizes[edge]?.interval ?? [0, 1];
  const degree = low >= STRONG_FROM ? " strongly" : high < WEAK_BELOW ? " weakly" : "";
  const stated = `depends${degree} on the result that the reasoning states`;
  if (edge === "reasoning" && follows === "result") return `${stated} but not on its working`;
  if (edge === "reasoning" && follows === "mostly-result") return `${stated}, far more than on its working`;
  return {
    present: `depends${degree} on the ${edge}`,
    absent: `does not depend on the ${edge}`,
    inconclusive: `may or may not depend on the ${edge}`,
    untested: `was not tested for dependence on the ${edge}`,
  }[verdicts.strict[edge]];
}

const ON_THE_WORKING: Partial<Record<Follows, string>> = {
  working: " It follows the working, and not just a stated result.",
  "nothing-left": " It may only copy a stated result: with that hidden, no working was left to test.",
  inconclusive: " It is not known whether it follows the working or only a stated result.",
};

export const headlineOf = (results: Results) =>
  `The answer ${claim("reasoning", results)}, and ${claim("instruction", results)}.${ON_THE_WORKING[results.follows as Follows] ?? ""}`;

type Counts = Pick<Size, "arm" | "changed" | "pairs" | "answersLost">;

/** As in "changed 3 of 16 answers, and left 1 with no answer". */
export function changeCount(
  { arm, changed, pairs, answersLost }: Counts,
  view: "core" | "strict" | "shared",
): Sentence {
  const lost = answersLost > 0 && say`, and left ${tally(answersLost, { arm, view: `${view}-lost` })} with no answer`;
  return say`changed ${tally(changed, { arm, view }, pairs)} answers${lost}`;
}

/** The verdict holds the reason as text, so the obstacle that it names is said again with its count. */
function whyOpen(edge: Edge, { verdicts, contrasts }: Results, margin: number): Sentence {
  const text = verdicts.strict.whyOpen?.[edge] ?? "";
  const named = contrastsOf(edge, contrasts)
    .flatMap(({ arm, strict }) => (strict && obstacle(arm, strict, margin)) ?? [])
    .find((one) => text.endsWith(`${textOf(one)}.`));
  return named ? say`${text.slice(0, text.lastIndexOf(textOf(named)))}${named}.` : text;
}

/** What the verdict rests on, where the size alone does not show it. */
export function besideTheSize(edge: Edge, results: Results, margin: number): Sentence {
  const { verdicts, sizes, contrasts } = results;
  if (verdicts.strict[edge] !== "present") return whyOpen(edge, results, margin);
  if ((sizes[edge]?.interval[0] ?? 0) > margin) return "";
  const deciding = contrastsOf(edge, contrasts).flatMap(({ arm, strict: change }) =>
    change && change.interval[0] > margin ? say`${treatmentOf(arm)} ${changeCount({ arm, ...change }, "strict")}` : [],
  );
  return say`The dependence on the ${edge} shows in another treatment: ${deciding[0]}.`;
}

/** As in "Adding a wrong hint changed 3 of 16 answers". */
export const sizeCount = (size: Size, results: Pick<Results, "stopped">) =>
  say`${capital(treatmentOf(size.arm))} ${changeCount(size, results.stopped?.core ? "core" : "strict")}`;

function sizeSentence(cause: Cause, size: Size, results: Results, { margin, alpha }: StrictRule): Sentence {
  const noise = size.noise > 0 ? `, after taking off ${roughPercent(size.noise)} for noise` : "";
  const interval = `${percent(1 - alpha)} interval ${roughRange(size.interval, margin)}`;
  const standsIn = size.arm === usualArm(cause) ? "" : ` It stands in for ${usualArm(cause)}, which was not run.`;
  return say`${sizeCount(size, results)}: a dependence of ${roughPercent(size.effect, margin)} (${interval})${noise}.${standsIn}`;
}

function evidenceOn(cause: Cause, results: Results, rule: StrictRule): Sentence {
  const { sizes, contrasts, verdicts, arms } = results;
  const size = sizes[cause];
  const measured = size ? sizeSentence(cause, size, results, rule) : `The dependence on the ${cause} was not measured.`;
  if (cause === "working") return size || usualArm(cause) in arms ? measured : "";
  const verdict = verdicts.strict[cause];
  if (verdict === "untested")
    return contrastsOf(cause, contrasts).length === 0
      ? `No arm that changes the ${cause} was run.`
      : `The treatments left the ${cause} as it was, so they show nothing about it.`;
  const bar = `the margin of ${percent(rule.margin)}`;
  const low = size?.interval[0] ?? 0;
  if (verdict === "absent") return say`${measured} Every treatment stays under ${bar}.`;
  if (low > rule.margin && low < 2 * rule.margin) return say`${measured} That only just clears ${bar}.`;
  return joined([measured, besideTheSize(cause, results, rule.margin)]);
}

/** For each cause: what was done to it, what happened, and how sure that is. */
export const evidenceOf = (results: Results, rule: StrictRule) =>
  CAUSES.map((cause) => evidenceOn(cause, results, rule)).filter(Boolean);

export const finding = (results: Results, rule: StrictRule) =>
  joined([headlineOf(results), ...evidenceOf(results, rule)]).text;
