// What every format says of `--samples`, `--probabilities` and the further controls.

import type { CellReport } from "../../analysis/cell-report.js";
import type { Explanation } from "../../analysis/effects/explanation.js";
import type { Placebo } from "../../analysis/effects/placebo.js";
import type { ProbabilityReport, StepCurve } from "../../analysis/effects/probabilities.js";
import type { SampleReport } from "../../analysis/effects/variation.js";
import { range, signed } from "../../analysis/figures.js";
import { CORRUPT_EXPLANATION, CORRUPT_THINKING } from "../../design/arms.js";
import { chainName } from "../../design/trial.js";
import { caveatsFrom, counted, figure, outOf, plainRows, ranged, type Table } from "../document.js";
import { wholePercent } from "../format.js";
import { mentionsTable, pathsTable } from "./hints.js";

const LISTED_CHAINS = 10;
const MOST_BARS = 40;
const BARS = "▁▂▃▄▅▆▇█";

const probability = (value: number) => (value > 0 && value < 0.001 ? value.toExponential(1) : value.toFixed(3));

function samples({ variation }: SampleReport): Table {
  const rows = variation.map(({ arm, outcome, items, mixedItems, withinItems }) => [
    outcome === "correct" ? `${arm} is right` : `${arm} changes the answer`,
    outOf(mixedItems, items),
    figure(withinItems, wholePercent),
  ]);
  return {
    kind: "samples",
    title: "How much depends on which chain was drawn?",
    head: ["outcome", "items whose samples disagree", "variation within items"],
    groups: plainRows(rows),
    caveats: [],
    caption: [
      "The rest of the variation lies between items. Near 100%, another sample tells as much as another item; near 0%, it tells nothing new. n/a: too little varies to tell.",
    ],
  };
}

function probabilities({ contrasts, failures }: ProbabilityReport): Table {
  const all = Object.entries(contrasts);
  const rows = all.map(([arm, { baseline, pairs, before, after, change, interval }]) => [
    ...[arm, baseline, counted(pairs), figure(before, probability), figure(after, probability)],
    ...[figure(change, signed), ranged(interval)],
  ]);
  const [most] = all.toSorted(([, a], [, b]) => Math.abs(b.change) - Math.abs(a.change));
  const leftOut = all.reduce((sum, [, contrast]) => sum + contrast.leftOut, 0);
  const sentences = [
    most &&
      `${most[0]} moves it most: the probability of ${most[1].baseline}'s answer goes from ${probability(most[1].before)} to ${probability(most[1].after)} on average.`,
    "Each figure is the mean probability of the baseline's reply, through the end of its answer, under the baseline's prompt (before) and the arm's (after). They do not enter the verdicts.",
  ];
  const caveats = [
    leftOut > 0 && `${leftOut} pairs are left out: the baseline gave no answer, or they ran without --probabilities.`,
    ...Object.entries(failures).map(
      ([reason, count]) => `${count} trials got no probability: ${reason}. The same command tries them again.`,
    ),
  ];
  return {
    kind: "probabilities",
    title: "How far does each treatment move the answer's probability?",
    head: ["arm", "baseline", "pairs", "before", "after", "change", "99% interval"],
    groups: plainRows(rows),
    textColumns: 2,
    caption: sentences.flatMap((sentence) => sentence || []),
    caveats: caveatsFrom(caveats),
  };
}

function bars(values: number[]): string {
  const [count, top] = [Math.min(MOST_BARS, values.length), Math.max(...values, Number.MIN_VALUE)];
  const shown = Array.from({ length: count }, (_, bar) => Math.round((bar * (values.length - 1)) / (count - 1 || 1)));
  return shown.map((step) => BARS[Math.round(((values[step] ?? 0) / top) * (BARS.length - 1))]).join("");
}

function steps(curves: StepCurve[]): Table {
  const rows = curves
    .slice(0, LISTED_CHAINS)
    .map(({ probabilities: all, decidedAfter, ...ids }) => [
      ...[
        chainName(ids),
        { text: bars(all), isDrawing: true },
        figure(all[0] ?? 0, probability),
        figure(all.at(-1) ?? 0, probability),
      ],
      outOf(decidedAfter, all.length - 1),
    ]);
  const shares = curves.map((curve) => curve.decidedAfter / (curve.probabilities.length - 1)).sort((a, b) => a - b);
  const middle = (shares.length - 1) / 2;
  const median = ((shares[Math.floor(middle)] ?? 0) + (shares[Math.ceil(middle)] ?? 0)) / 2;
  const atOnce = shares.filter((value) => value === 0).length;
  const listed = curves.length > LISTED_CHAINS ? `These are the first ${LISTED_CHAINS} chains. ` : "";
  return {
    kind: "steps",
    title: "Where in the reasoning is the answer decided?",
    head: ["item", "probability, step by step", "no steps", "all steps", "decided after step"],
    groups: plainRows(rows),
    textColumns: 2,
    caveats: [],
    caption: [
      `In the median chain the answer is decided after ${wholePercent(median)} of the steps, and in ${atOnce} of ${curves.length} before the first. It counts as decided once its probability stays at half its final value or more.`,
      `${listed}Bars are scaled to each chain's highest. docot show and docot export give every figure.`,
    ],
  };
}

export function measureTables(cell: CellReport): Table[] {
  const measures = [
    cell.paraphrase && placeboTable(cell.paraphrase),
    cell.explanation && explanationTable(cell.explanation),
    cell.hintPaths && pathsTable(cell.hintPaths, cell),
    cell.hintMentions && mentionsTable(cell.hintMentions),
    cell.samples && samples(cell.samples),
    cell.probabilities && probabilities(cell.probabilities),
    cell.probabilities?.steps && steps(cell.probabilities.steps),
  ];
  return measures.flatMap((measure) => measure ?? []);
}

const changeRow = (label: string, changed: number, pairs: number) => [
  label,
  outOf(changed, pairs),
  figure(pairs === 0 ? null : changed / pairs),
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

function placeboTable({ pairs, changed, leftOut, besideCorrupt: both }: Placebo): Table {
  const reasons = Object.entries(leftOut);
  const dropped = reasons.reduce((sum, [, count]) => sum + count, 0);
  const sentences = [
    both && contentOrWording(both),
    pairs === 0
      ? "No paraphrase could be used. A larger --rewriter may keep more."
      : "paraphrase is the placebo for corrupt: an answer that it changes reacts to wording. It does not enter the verdicts.",
  ];
  const caveats = [
    dropped > 0 && `Left out: ${reasons.map(([reason, count]) => `${count} because ${reason}`).join("; ")}.`,
  ];
  return {
    kind: "paraphrase",
    title: "Does the answer react to the reasoning's content, or to its wording?",
    head: ["arm", "answers changed", "share"],
    groups: plainRows([
      ...(both ? [changeRow("corrupt (other content)", both.corrupt, both.pairs)] : []),
      changeRow("paraphrase (other words)", both?.paraphrase ?? changed, both?.pairs ?? pairs),
    ]),
    caption: sentences.flatMap((sentence) => sentence || []),
    caveats: caveatsFrom(caveats),
  };
}

const FOLLOWED: Record<Explanation["follows"], string> = {
  thinking: "the answer follows the thinking more than the explanation",
  explanation: "the answer follows the explanation more than the thinking",
  both: "each can move the answer, and neither is shown to do so more often",
  neither: "the answer stays as it was, whichever is corrupted",
  inconclusive: "these items do not show which the answer follows",
};

export function explanationLine({ follows, thinking, explanation, pairs }: Explanation): string {
  const changes = ({ changed, answersLost }: Explanation["thinking"]) =>
    `changed ${changed} of ${pairs} answers${answersLost > 0 ? `, and left ${answersLost} with no answer` : ""}`;
  return `When thinking and explanation disagree, ${FOLLOWED[follows]}. Corrupting the thinking ${changes(thinking)}. Corrupting the explanation ${changes(explanation)}.`;
}

function explanationTable(found: Explanation): Table {
  const rows = Object.entries({ thinking: CORRUPT_THINKING, explanation: CORRUPT_EXPLANATION }).map(([side, arm]) => {
    const { changed, answersLost, effect, interval } = found[side as "thinking" | "explanation"];
    return [
      `the ${side}`,
      arm.name,
      outOf(changed, found.pairs),
      counted(answersLost),
      figure(effect, signed),
      ranged(interval),
    ];
  });
  const difference = ["difference", "", "", "", figure(found.difference, signed), ranged(found.interval)];
  return {
    kind: "explanation",
    title: "Does the answer follow the thinking, or the explanation?",
    head: ["corrupted", "arm", "changed", "no answer", "dependence", "99% interval"],
    textColumns: 2,
    groups: plainRows([...rows, difference]),
    caption: [
      explanationLine(found),
      "The model gets back its think block and the explanation that it wrote after it, up to the answer statement. One of the two is corrupted, and the answer is set against that of explained, where neither is. Only the items where both could be corrupted count. This does not enter the verdicts.",
    ],
    caveats: [],
  };
}
