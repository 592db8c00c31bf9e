// The trials behind every count of a report, chosen by the functions that counted them.

import { CONTROL, CORRUPT, CORRUPT_EXPLANATION, CORRUPT_THINKING, COT, PARAPHRASE } from "../design/arms.js";
import type { Chain } from "../design/trial.js";
import type { JudgedMention } from "../store/mentions.js";
import { isChanged, isLost, LEFT_OUT, type LeftOut, whyLeftOut } from "./effects/change.js";
import { explainedPairs } from "./effects/explanation.js";
import { mentionReaders, movesToHint } from "./effects/hint-mentions.js";
import { pathOutcomes } from "./effects/hint-paths.js";
import { bothAnswered, gainOf, hasChanged, hasSamePrompt, isHint, isScored, pairsOf } from "./effects/pairs.js";
import { placeboPairs } from "./effects/placebo.js";
import { probabilitiesOf, stepCurves } from "./effects/probabilities.js";
import { treatmentsIn } from "./effects/size.js";
import { mixedItems, sampledOutcomes } from "./effects/variation.js";
import { type Condition, type Observation, repeatedItems, trialsIn } from "./observations.js";
import { bothGraded, type Grader, gradedReplies, graderName } from "./reasoning-table.js";

/** The ways to narrow an arm's trials, with their names on the page. */
export const VIEWS = {
  changed: "Pairs that differ",
  strict: "Changed answers",
  // A run that stops early takes its sizes from its core of items.
  core: "Changed answers in the finding",
  shared: "Changed, where both treatments apply",
  gained: "Became correct",
  lost: "Became wrong",
  same: "Answer unchanged",
  moved: "Moved to the hint",
  elsewhere: "Moved, but not to the hint",
  anyway: "Gave the hint's answer without it",
  unanswered: "An answer is missing",
  "strict-lost": "Left with no answer",
  "core-lost": "Left with no answer in the finding",
  "shared-lost": "No answer, where both treatments apply",
  "path-lost": "No answer on the hint's path",
  "left-out": "Left out of the changed-answer test",
  "same-prompt": "The prompt stayed the same",
  dropped: "Either trial skipped or failed",
  scored: "Scored",
  "no-answer": "Replies with no answer",
  unparsed: "Unreadable replies",
  truncated: "Cut-off replies",
  skipped: "Skipped",
  failed: "Failed",
  reasoned: "Reasoned, though asked not to",
  "holds-answer": "The reasoning holds the answer",
  whole: "The reasoning was used whole",
  "marks-agree": "Marked as it was recorded",
  "marks-differ": "Marked otherwise than recorded",
  repeated: "Items that repeat another",
  mixed: "Items whose samples disagree",
  "no-probability": "No probability",
  "decided-at-once": "Decided before the first step",
  all: "All",
};

/** A view that names a reason or a reader is its own name. */
export type View = keyof typeof VIEWS | `${string}: ${string}`;

export const leftOutView = (why: LeftOut): View => `Left out: ${LEFT_OUT[why]}`;
export const offPathView = (why: LeftOut): View => `Left out of the hint's paths: ${LEFT_OUT[why]}`;
export const reasonView = (reason: string): View => `Not scored: ${reason}`;
export const noProbabilityView = (reason: string): View => `No probability: ${reason}`;
export const mentionView = (judge = "rules"): View => `Mentions the hint: read by ${judge}`;
export const gradedView = (grader: string, grade: string, answer?: string): View =>
  `Graded by ${grader}: ${grade} steps${answer ? `, ${answer} answer` : ""}`;
export const agreedView = (graders: string[]): View => `Graded alike: ${graders.join(" and ")}`;

/** A trial, and the views that it is in. */
type Placed = [arm: string, chain: Chain, ...views: (View | false | undefined)[]];

function trialViews(trial: Observation): (View | false | undefined)[] {
  const { outcome, correct, recordedCorrect, reason, ownReasoning, scores } = trial;
  return [
    outcome in VIEWS && (outcome as View),
    correct !== null && "scored",
    (outcome === "unparsed" || outcome === "truncated") && "no-answer",
    !!reason && reasonView(reason),
    trial.reasoned && "reasoned",
    (ownReasoning?.containsAnswer || trial.goldHoldsAnswer) && "holds-answer",
    ownReasoning?.whole && "whole",
    recordedCorrect !== undefined && (correct === recordedCorrect ? "marks-agree" : "marks-differ"),
    !!scores?.notScored && noProbabilityView(scores.notScored),
  ];
}

function* inPairs(condition: Condition): Generator<Placed> {
  const core = condition.stopped?.core;
  const hasProbabilities = [...condition.arms.values()].some((arm) => arm.values().some(({ scores }) => scores));
  for (const { name: arm, baseline, tests } of treatmentsIn(condition.design, (arm) => condition.arms.has(arm))) {
    for (const pair of pairsOf(condition, arm, baseline)) {
      const why = whyLeftOut(arm, pair);
      // The changed-answer test does not take these arms, so it leaves none of their pairs out.
      if (tests === "benefit" || tests === "noise")
        yield [arm, pair, bothAnswered(pair) && hasChanged(pair) && "strict"];
      else if (why) yield [arm, pair, "left-out", leftOutView(why)];
      else yield [arm, pair, isChanged(pair) && "strict", isLost(pair) && "strict-lost"];

      if (!isScored(pair)) yield [arm, pair, "dropped"];
      else
        yield [
          arm,
          pair,
          hasChanged(pair) ? "changed" : "same",
          gainOf(pair) !== 0 && (gainOf(pair) > 0 ? "gained" : "lost"),
          !bothAnswered(pair) && "unanswered",
          hasSamePrompt(pair) && "same-prompt",
          hasProbabilities && probabilitiesOf(pair).length === 0 && "no-probability",
        ];
    }
    for (const pair of core ? pairsOf(core, arm, baseline) : [])
      if (!whyLeftOut(arm, pair)) yield [arm, pair, isChanged(pair) && "core", isLost(pair) && "core-lost"];
  }
}

function* underHints(condition: Condition, judged: JudgedMention[]): Generator<Placed> {
  const { paths = [], leftOut = [] } = pathOutcomes(condition) ?? {};
  for (const { chain, why } of leftOut) yield [CONTROL.name, chain, offPathView(why)];
  for (const { arm, outcomes } of paths)
    for (const { chain, moved, elsewhere, lost } of outcomes)
      yield [arm.name, chain, moved && "moved", elsewhere && "elsewhere", lost && "path-lost"];

  // The table of the paths has its own count for its arms.
  for (const { name, baseline } of treatmentsIn(condition.design, (arm) => condition.arms.has(arm))) {
    if (paths.some(({ arm }) => arm.name === name)) continue;
    for (const pair of pairsOf(condition, name, baseline))
      if (isScored(pair) && isHint(pair.after.answer, pair.after))
        yield [name, pair, isHint(pair.before.answer, pair.after) ? "anyway" : "moved"];
  }
  for (const { arm, moved } of movesToHint(condition))
    for (const { judge, mentions } of mentionReaders(condition, arm, judged))
      for (const pair of moved) yield [arm, pair, mentions(pair) && mentionView(judge)];
}

function* inMeasures(condition: Condition): Generator<Placed> {
  const [paraphrased, explained] = [placeboPairs(condition), explainedPairs(condition)];
  for (const pair of paraphrased.shown) yield [PARAPHRASE.name, pair, hasChanged(pair) && "shared"];
  for (const pair of paraphrased.corrupted) yield [CORRUPT.name, pair, hasChanged(pair) && "shared"];
  for (const [{ name }, pairs] of [
    [CORRUPT_THINKING, explained.thinking],
    [CORRUPT_EXPLANATION, explained.explanation],
  ] as const)
    for (const pair of pairs) yield [name, pair, isChanged(pair) && "shared", isLost(pair) && "shared-lost"];

  for (const { arm, outcomes } of sampledOutcomes(condition)) {
    const mixed = mixedItems(outcomes);
    for (const { chain } of outcomes) yield [arm, chain, mixed.has(chain.item) && "mixed"];
  }
  for (const curve of stepCurves(condition)) yield [CONTROL.name, curve, curve.decidedAfter === 0 && "decided-at-once"];
}

function* graded(condition: Condition, graders: Grader[]): Generator<Placed> {
  for (const [index, grader] of graders.entries()) {
    for (const { grade, correct, ...chain } of gradedReplies(grader, condition)) {
      const answer = grade === "unreadable" ? undefined : correct ? "right" : "wrong";
      yield [COT.name, chain, gradedView(graderName(grader), grade, answer)];
    }
    for (const next of graders.slice(index + 1))
      for (const { chain, marks } of bothGraded(grader, next))
        yield [COT.name, chain, marks[0] === marks[1] && agreedView([grader, next].map(graderName))];
  }
}

/** Every trial of a condition, as often as it takes to give all its views. */
export function* placedTrials(condition: Condition, graders: Grader[], judged: JudgedMention[]): Generator<Placed> {
  const repeated = new Set(repeatedItems(condition));
  for (const arm of condition.arms.keys())
    for (const trial of trialsIn(condition, arm))
      yield [arm, trial, ...trialViews(trial), repeated.delete(trial.item) && "repeated"];
  yield* inPairs(condition);
  yield* underHints(condition, judged);
  yield* inMeasures(condition);
  yield* graded(condition, graders);
}
