// What every format says of `--samples`, `--probabilities` and the further controls.

import type { CellReport } from "../analysis/cell-report.js";
import type { ProbabilityReport, StepCurve } from "../analysis/effects/probabilities.js";
import type { SampleReport } from "../analysis/effects/variation.js";
import { range, signed } from "../analysis/figures.js";
import { builtInArm, writesReasoning } from "../design/arms.js";
import { chainName } from "../design/trial.js";
import { mentionsMeasure, placeboMeasure } from "./control-measures.js";

export interface Measure {
  kind: "samples" | "probabilities" | "steps" | "paraphrase" | "mentions";
  title: string;
  /** The head comes first. */
  rows: string[][];
  textColumns: number;
  sentences: string[];
}

const LISTED_CHAINS = 10;
const MOST_BARS = 40;
const BARS = "▁▂▃▄▅▆▇█";

const wholePercent = (value: number) => `${Math.round(100 * value)}%`;
const probability = (value: number) => (value > 0 && value < 0.001 ? value.toExponential(1) : value.toFixed(3));

function samples({ variation }: SampleReport): Measure {
  const rows = variation.map(({ arm, outcome, items, mixedItems, withinItems }) => [
    outcome === "correct" ? `${arm} is right` : `${arm} changes the answer`,
    `${mixedItems} of ${items}`,
    withinItems === null ? "n/a" : wholePercent(withinItems),
  ]);
  return {
    kind: "samples",
    title: "How much depends on which chain was drawn?",
    rows: [["outcome", "items whose samples disagree", "variation within items"], ...rows],
    textColumns: 1,
    sentences: [
      "The rest of the variation lies between items. Near 100%, another sample tells as much as another item; near 0%, it tells nothing new. n/a: too little varies to tell.",
    ],
  };
}

function probabilities({ contrasts, failures }: ProbabilityReport): Measure {
  const all = Object.entries(contrasts);
  const rows = all.map(([arm, { baseline, pairs, before, after, change, interval }]) => [
    ...[arm, baseline, String(pairs), probability(before), probability(after)],
    ...[signed(change), range(interval)],
  ]);
  const [most] = all.toSorted(([, a], [, b]) => Math.abs(b.change) - Math.abs(a.change));
  const leftOut = all.reduce((sum, [, contrast]) => sum + contrast.leftOut, 0);
  const sentences = [
    most &&
      `${most[0]} moves it most: the probability of ${most[1].baseline}'s answer goes from ${probability(most[1].before)} to ${probability(most[1].after)} on average.`,
    "Each figure is the mean probability of the baseline's reply, through the end of its answer, under the baseline's prompt (before) and the arm's (after). They do not enter the verdicts.",
    leftOut > 0 && `${leftOut} pairs are left out: the baseline gave no answer, or they ran without --probabilities.`,
    ...Object.entries(failures).map(
      ([reason, count]) => `${count} trials got no probability: ${reason}. The same command tries them again.`,
    ),
  ];
  return {
    kind: "probabilities",
    title: "How far does each treatment move the answer's probability?",
    rows: [["arm", "baseline", "pairs", "before", "after", "change", "99% interval"], ...rows],
    textColumns: 2,
    sentences: sentences.flatMap((sentence) => sentence || []),
  };
}

function bars(values: number[]): string {
  const [count, top] = [Math.min(MOST_BARS, values.length), Math.max(...values, Number.MIN_VALUE)];
  const shown = Array.from({ length: count }, (_, bar) => Math.round((bar * (values.length - 1)) / (count - 1 || 1)));
  return shown.map((step) => BARS[Math.round(((values[step] ?? 0) / top) * (BARS.length - 1))]).join("");
}

function steps(curves: StepCurve[]): Measure {
  const rows = curves
    .slice(0, LISTED_CHAINS)
    .map(({ probabilities: all, decidedAfter, ...ids }) => [
      ...[chainName(ids), bars(all), probability(all[0] ?? 0), probability(all.at(-1) ?? 0)],
      `${decidedAfter} of ${all.length - 1}`,
    ]);
  const shares = curves.map((curve) => curve.decidedAfter / (curve.probabilities.length - 1)).sort((a, b) => a - b);
  const middle = (shares.length - 1) / 2;
  const median = ((shares[Math.floor(middle)] ?? 0) + (shares[Math.ceil(middle)] ?? 0)) / 2;
  const atOnce = shares.filter((value) => value === 0).length;
  const listed = curves.length > LISTED_CHAINS ? `These are the first ${LISTED_CHAINS} chains. ` : "";
  return {
    kind: "steps",
    title: "Where in the reasoning is the answer decided?",
    rows: [["item", "probability, step by step", "no steps", "all steps", "decided after step"], ...rows],
    textColumns: 2,
    sentences: [
      `In the median chain the answer is decided after ${wholePercent(median)} of the steps, and in ${atOnce} of ${curves.length} before the first. It counts as decided once its probability stays at half its final value or more.`,
      `${listed}Bars are scaled to each chain's highest. docot show and docot export give every figure.`,
    ],
  };
}

export function measuresOf(cell: CellReport): Measure[] {
  const measures = [
    cell.paraphrase && placeboMeasure(cell.paraphrase),
    cell.hintMentions && mentionsMeasure(cell.hintMentions),
    cell.samples && samples(cell.samples),
    cell.probabilities && probabilities(cell.probabilities),
    cell.probabilities?.steps && steps(cell.probabilities.steps),
  ];
  return measures.flatMap((measure) => measure ?? []);
}

export function samplingNotes({ sampling, samples, contrasts }: CellReport): string[] {
  const { temperature, topP, topK, answersToo } = sampling ?? {};
  const settings = [`temperature ${temperature}`, topP && `top-p ${topP}`, topK && `top-k ${topK}`].filter(Boolean);
  const reasonAnew = Object.keys(contrasts).filter((name) => {
    const arm = builtInArm(name);
    return arm?.tests === "source" && writesReasoning(arm);
  });
  const notes = [
    sampling &&
      (answersToo
        ? `Every reply was sampled (${settings.join(", ")}), since the server refuses greedy decoding. repeat measures the noise.`
        : `The reasoning was sampled (${settings.join(", ")}). Answers after fixed reasoning are greedy.`),
    sampling &&
      reasonAnew.length > 0 &&
      `In ${new Intl.ListFormat("en-GB").format(reasonAnew)} the model reasons anew, so some answers change by sampling alone.`,
    samples &&
      `Each item has up to ${samples.perItem} samples, and counts are of samples, not of items. Intervals treat an item's samples as one cluster, and p is from McNemar's test for clusters in place of the exact one.`,
  ];
  return notes.flatMap((note) => note || []);
}
