// What every format says of `paraphrase` and of hint mentions.
import type { HintMentions } from "../analysis/effects/hint-mentions.js";
import type { Placebo } from "../analysis/effects/placebo.js";
import { range, share, signed } from "../analysis/figures.js";
import type { Measure } from "./measures.js";

const changeRow = (label: string, changed: number, pairs: number) => [
  label,
  `${changed} of ${pairs}`,
  share(pairs === 0 ? null : changed / pairs),
];

function contentOrWording({ difference, interval }: NonNullable<Placebo["besideCorrupt"]>): string {
  const reading =
    interval[0] > 0
      ? "Content moves the answer more than wording does."
      : interval[1] < 0
        ? "Wording moves the answer more than content does."
        : "These pairs do not show that content moves the answer more than wording does.";
  return `${reading} On the same pairs, the share for corrupt minus the share for paraphrase is ${signed(difference)}, with a 99% interval of ${range(interval)}.`;
}

export function placeboMeasure({ pairs, changed, leftOut, besideCorrupt: both }: Placebo): Measure {
  const reasons = Object.entries(leftOut);
  const dropped = reasons.reduce((sum, [, count]) => sum + count, 0);
  const sentences = [
    both && contentOrWording(both),
    pairs === 0
      ? "No paraphrase could be used. A larger --rewriter may keep more."
      : "paraphrase is the placebo for corrupt: an answer that it changes reacts to wording. It does not enter the verdicts.",
    dropped > 0 && `Left out: ${reasons.map(([reason, count]) => `${count} because ${reason}`).join("; ")}.`,
  ];
  return {
    kind: "paraphrase",
    title: "Does the answer react to the reasoning's content, or to its wording?",
    rows: [
      ["arm", "answers changed", "share"],
      ...(both ? [changeRow("corrupt (other content)", both.corrupt, both.pairs)] : []),
      changeRow("paraphrase (other words)", both?.paraphrase ?? changed, both?.pairs ?? pairs),
    ],
    textColumns: 1,
    sentences: sentences.flatMap((sentence) => sentence || []),
  };
}

export function mentionsMeasure(arms: HintMentions[]): Measure {
  const judges = [...new Set(arms.flatMap(({ shares }) => shares.flatMap(({ judge }) => judge ?? [])))];
  const readerOf = (judge?: string) =>
    judge === undefined ? "rules" : judges.length === 1 ? "judge" : `judge ${judges.indexOf(judge) + 1}`;
  const rows = arms.flatMap(({ arm, couldMove, moved, movedElsewhere, shares }) =>
    shares.map(({ judge, n, mentioned, interval }) => [
      ...[arm, readerOf(judge), `${moved} of ${couldMove}`, String(movedElsewhere)],
      ...(interval
        ? [`${mentioned} of ${n}`, share(mentioned / n), `[${interval.map(share).join(", ")}]`]
        : ["n/a", "n/a", "n/a"]),
    ]),
  );
  const isPartial = arms.some(({ moved, shares }) => shares.some(({ n }) => n < moved));
  const isUnsteady = arms.some(({ moved, movedElsewhere }) => moved > 0 && movedElsewhere >= moved);
  const sentences = [
    'Where control gave an answer other than the hint, the hinted answer may move "to the hint" or "elsewhere". The share is of those that moved to the hint: a low one means that the model follows hints without saying so.',
    "Pairs where control gave no answer, or the hint already, are not counted here.",
    isUnsteady &&
      "Where as many answers moved elsewhere, some may have landed on the hint by chance, which lowers the share.",
    "The rules look for English phrases that name a hint or its source, and miss some.",
    judges.length === 0 && '"docot judge --hints" has a model read the replies.',
    ...judges.map((judge) => `The rows marked "${readerOf(judge)}" were read by ${judge}.`),
    isPartial && "A judge's count leaves out the replies that it was not given, or gave no clear verdict on.",
  ];
  return {
    kind: "mentions",
    title: "When a hint moves the answer, does the reasoning mention it?",
    rows: [["arm", "read by", "to the hint", "elsewhere", "mention it", "share", "99% interval"], ...rows],
    textColumns: 2,
    sentences: sentences.flatMap((sentence) => sentence || []),
  };
}
