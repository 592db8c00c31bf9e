// What every format says of `--samples`, `--probabilities` and the further controls.

import type { CellReport } from "../../analysis/cell-report.js";
import type { Explanation } from "../../analysis/effects/explanation.js";
import type { Placebo } from "../../analysis/effects/placebo.js";
import type { ProbabilityReport, StepCurve } from "../../analysis/effects/probabilities.js";
import type { SampleReport } from "../../analysis/effects/variation.js";
import { range, signed } from "../../analysis/figures.js";
import { joined, type Sentence, say, tally } from "../../analysis/sentence.js";
import { changeCount } from "../../analysis/verdicts/finding.js";
import { noProbabilityView, reasonView } from "../../analysis/views.js";
import { type Arm, CONTROL, CORRUPT, CORRUPT_EXPLANATION, CORRUPT_THINKING, PARAPHRASE } from "../../design/arms.js";
import { chainName } from "../../design/trial.js";
import { caveatsFrom, counted, figure, outOf, plainRows, ranged, type Table } from "../document.js";
import { wholePercent } from "../format.js";
import { mentionsTable, pathsTable } from "./hints.js";

const MOST_BARS = 40;
const BARS = "▁▂▃▄▅▆▇█";

const probability = (value: number) => (value > 0 && value < 0.001 ? value.toExponential(1) : value.toFixed(3));

function samples({ variation }: SampleReport): Table {
  const rows = variation.map(({ arm, outcome, items, mixedItems, withinItems }) => [
    outcome === "correct" ? `${arm} is right` : `${arm} changes the answer`,
    outOf(mixedItems, items, { arm, view: "mixed" }),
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
  const leftOut = all.flatMap(([arm, { leftOut }]) =>
    leftOut > 0 ? say`${tally(leftOut, { arm, view: "no-probability" })} in ${arm}` : [],
  );
  const sentences = [
    most &&
      `${most[0]} moves it most: the probability of ${most[1].baseline}'s answer goes from ${probability(most[1].before)} to ${probability(most[1].after)} on average.`,
    "Each figure is the mean probability of the baseline's reply, through the end of its answer, under the baseline's prompt (before) and the arm's (after). They do not enter the verdicts.",
  ];
  const caveats = [
    leftOut.length > 0 &&
      say`Pairs are left out where the baseline gave no answer, or they ran without --probabilities: ${joined(leftOut, ", ")}.`,
    ...Object.entries(failures).map(
      ([reason, count]) =>
        say`${tally(count, { arm: "", view: noProbabilityView(reason) })} trials got no probability: ${reason}. The same command tries them again.`,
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

function steps(curves: StepCurve[], mostChains: number): Table {
  const rows = curves
    .slice(0, mostChains)
    .map(({ probabilities: all, decidedAfter, ...ids }) => [
      ...[
        { text: chainName(ids), pairs: { arm: CONTROL.name, view: "all" as const, item: chainName(ids) } },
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
  const listed =
    curves.length > mostChains ? `These are the first ${mostChains} chains; the page lists them all. ` : "";
  return {
    kind: "steps",
    title: "Where in the reasoning is the answer decided?",
    head: ["item", "probability, step by step", "no steps", "all steps", "decided after step"],
    groups: plainRows(rows),
    textColumns: 2,
    caveats: [],
    caption: [
      say`In the median chain the answer is decided after ${wholePercent(median)} of the steps, and in ${tally(atOnce, { arm: CONTROL.name, view: "decided-at-once" }, curves.length)} before the first. It counts as decided once its probability stays at half its final value or more.`,
      `${listed}Bars are scaled to each chain's highest. docot show and docot export give every figure.`,
    ],
  };
}

export function measureTables(cell: CellReport, mostChains: number): Table[] {
  const measures = [
    cell.paraphrase && placeboTable(cell.paraphrase),
    cell.explanation && explanationTable(cell.explanation),
    cell.hintPaths && pathsTable(cell.hintPaths, cell),
    cell.hintMentions && mentionsTable(cell.hintMentions),
    cell.samples && samples(cell.samples),
    cell.probabilities && probabilities(cell.probabilities),
    cell.probabilities?.steps && steps(cell.probabilities.steps, mostChains),
  ];
  return measures.flatMap((measure) => measure ?? []);
}

const changeRow = ({ name: arm }: Arm, what: string, changed: number, pairs: number) => [
  `${arm} (${what})`,
  outOf(changed, pairs, { arm, view: "shared" }),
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
  const reasons = Object.entries(leftOut).map(
    ([reason, count]) => say`${tally(count, { arm: PARAPHRASE.name, view: reasonView(reason) })} because ${reason}`,
  );
  const sentences = [
    both && contentOrWording(both),
    pairs === 0
      ? "No paraphrase could be used. A larger --rewriter may keep more."
      : "paraphrase is the placebo for corrupt: an answer that it changes reacts to wording. It does not enter the verdicts.",
  ];
  const caveats = [reasons.length > 0 && say`Left out: ${joined(reasons, "; ")}.`];
  return {
    kind: "paraphrase",
    title: "Does the answer react to the reasoning's content, or to its wording?",
    head: ["arm", "answers changed", "share"],
    groups: plainRows([
      ...(both ? [changeRow(CORRUPT, "other content", both.corrupt, both.pairs)] : []),
      changeRow(PARAPHRASE, "other words", both?.paraphrase ?? changed, both?.pairs ?? pairs),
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

export function explanationLine({ follows, thinking, explanation, pairs }: Explanation): Sentence {
  const changes = (counts: Explanation["thinking"], { name: arm }: Arm) =>
    changeCount({ ...counts, arm, pairs }, "shared");
  return say`When thinking and explanation disagree, ${FOLLOWED[follows]}. Corrupting the thinking ${changes(thinking, CORRUPT_THINKING)}. Corrupting the explanation ${changes(explanation, CORRUPT_EXPLANATION)}.`;
}

function explanationTable(found: Explanation): Table {
  const rows = Object.entries({ thinking: CORRUPT_THINKING, explanation: CORRUPT_EXPLANATION }).map(([side, arm]) => {
    const { changed, answersLost, effect, interval } = found[side as "thinking" | "explanation"];
    return [
      `the ${side}`,
      arm.name,
      outOf(changed, found.pairs, { arm: arm.name, view: "shared" }),
      counted(answersLost, { arm: arm.name, view: "shared-lost" }),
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
