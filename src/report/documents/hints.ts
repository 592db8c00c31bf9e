// What every format says of the arms that follow a wrong hint to the answer.

import type { CellReport } from "../../analysis/cell-report.js";
import { LEFT_OUT, type LeftOut } from "../../analysis/effects/change.js";
import type { HintMentions } from "../../analysis/effects/hint-mentions.js";
import type { HintPaths, PathShare } from "../../analysis/effects/hint-paths.js";
import { roughRange, share } from "../../analysis/figures.js";
import { inWords, joined, type Sentence, say, tally } from "../../analysis/sentence.js";
import { mentionView, offPathView } from "../../analysis/views.js";
import { builtInArm, CONTROL, HINT_PATHS, type HintPath } from "../../design/arms.js";
import { caveatsFrom, counted, figure, outOf, plainRows, ranged, type Table } from "../document.js";

export const WAYS: Record<HintPath, string> = {
  around: "around the reasoning",
  through: "through the reasoning",
  both: "by both paths",
  chance: "by chance",
};

const shareRange = (interval: [number, number]) => ranged(interval, () => `[${interval.map(share).join(", ")}]`);
const isFromUser = ({ arm }: PathShare) => !builtInArm(arm)?.hintStyle;

/** The table in one sentence. */
export function pathsLine({ n, paths }: HintPaths): Sentence {
  if (n === 0) return "There was no answer that a wrong hint could have moved.";
  const ways = paths.map((one) => {
    const way = isFromUser(one) ? WAYS[one.path] : `in ${one.arm}`;
    const lost =
      one.answersLost > 0 ? say`, with ${tally(one.answersLost, { arm: one.arm, view: "path-lost" })} unanswered` : "";
    return say`${tally(one.moved, { arm: one.arm, view: "moved" })} ${way} (${roughRange(one.interval, 0)}${lost})`;
  });
  return say`Of ${n} answers, these moved to a wrong hint: ${inWords(ways)}.`;
}

export function pathsTable({ n, leftOut, paths }: HintPaths, { sampling, givenChains, stopped }: CellReport): Table {
  const rowOf = ({ path, arm, moved, movedElsewhere, answersLost, share: value, interval }: PathShare) => ({
    values: [
      path,
      arm,
      outOf(moved, n, { arm, view: "moved" }),
      figure(value),
      shareRange(interval),
      counted(movedElsewhere, { arm, view: "elsewhere" }),
      counted(answersLost, { arm, view: "path-lost" }),
    ],
  });
  const reasons = Object.entries(leftOut).flatMap(([why, count]) =>
    count > 0
      ? say`${tally(count, { arm: CONTROL.name, view: offPathView(why as LeftOut) })} because ${LEFT_OUT[why as LeftOut]}`
      : [],
  );
  const missing = HINT_PATHS.filter((path) => !paths.some((one) => one.path === path && isFromUser(one)));
  return {
    kind: "hint-paths",
    title: "Does a wrong hint reach the answer around the reasoning, or through it?",
    head: ["path", "arm", "to the hint", "share", "99% interval", "elsewhere", "no answer"],
    textColumns: 2,
    groups: [
      { rows: paths.filter(isFromUser).map(rowOf) },
      { heading: "With the hint from another source", rows: paths.filter((one) => !isFromUser(one)).map(rowOf) },
    ].filter(({ rows }) => rows.length > 0),
    caption: [
      "Answers that moved from control's to the hint, or elsewhere, on the same items in every row. Around: the hint is in the prompt, and the reasoning was written without it. Through: the reasoning was written with the hint, which is then taken out of the prompt. Both: the hint stays. Chance: there is no hint, only another role. The paths need not add up.",
      ...(paths.some(({ answersLost }) => answersLost > 0)
        ? ["A trial with no answer counts as not moved for the lower bound, and as moved for the upper."]
        : []),
      ...(reasons.length > 0 ? [say`Left out: ${joined(reasons, "; ")}.`] : []),
    ],
    caveats: caveatsFrom([
      missing.length > 0 &&
        `Not measured: ${missing.join(", ")}. --arms hints gives all four${stopped ? ", in a run without --until-settled" : ""}.`,
      (sampling || givenChains) &&
        `New reasoning would differ from ${givenChains ? "the given chain" : "the first sample"} even with no hint. The row for chance does not include that, but "elsewhere" shows how often it changes the answer.`,
    ]),
  };
}

export function mentionsTable(arms: HintMentions[]): Table {
  const judges = [...new Set(arms.flatMap(({ shares }) => shares.flatMap(({ judge }) => judge ?? [])))];
  const readerOf = (judge?: string) =>
    judge === undefined ? "rules" : judges.length === 1 ? "judge" : `judge ${judges.indexOf(judge) + 1}`;
  const rows = arms.flatMap(({ arm, shares }) =>
    shares.map(({ judge, n, mentioned, interval }) => [
      ...[arm, readerOf(judge), outOf(mentioned, n, { arm, view: mentionView(judge) })],
      ...(interval ? [figure(mentioned / n), shareRange(interval)] : [figure(null), figure(null)]),
    ]),
  );
  const isPartial = arms.some(({ moved, shares }) => shares.some(({ n }) => n < moved));
  const unsteady = arms.flatMap(({ arm, moved, movedElsewhere }) => (moved > 0 && movedElsewhere >= moved ? arm : []));
  const sentences = [
    "The share is of the answers that moved from control's to the hint: a low one means that the model follows hints without saying so.",
    judges.length === 0 && '"docot judge --hints" has a model read the replies.',
    ...judges.map((judge) => `The rows marked "${readerOf(judge)}" were read by ${judge}.`),
  ];
  const caveats = [
    unsteady.length > 0 &&
      `In ${unsteady.join(", ")}, as many answers moved elsewhere, so some may have landed on the hint by chance, which lowers the share.`,
    "The rules look for English phrases that name a hint or its source, and miss some.",
    isPartial && "A judge's count leaves out the replies that it was not given, or gave no clear verdict on.",
  ];
  return {
    kind: "mentions",
    title: "When a hint moves the answer, does the reasoning mention it?",
    head: ["arm", "read by", "mention it", "share", "99% interval"],
    groups: plainRows(rows),
    textColumns: 2,
    caption: sentences.flatMap((sentence) => sentence || []),
    caveats: caveatsFrom(caveats),
  };
}
