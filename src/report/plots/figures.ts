// A run's plots, each with the words that let it stand alone. The page and `--plots` both take them from here.
import type { CellReport } from "../../analysis/cell-report.js";
import type { Lineup, Varied } from "../../analysis/compare/series.js";
import { ALPHA } from "../../analysis/effects/contrast.js";
import { percent, share } from "../../analysis/figures.js";
import { headlineOf } from "../../analysis/verdicts/finding.js";
import { COT, DIRECT, EARLY_ARMS } from "../../design/arms.js";
import { conditionKey } from "../../design/trial.js";
import type { Experiment } from "../document.js";
import { questionOf } from "../documents/changes.js";
import type { AnalysedRun } from "../page/analysed-run.js";
import { benefitPlot, earlyPlot, pathsPlot, reasoningPlot } from "./answers.js";
import { itemsText, limitsOf, limitsOfLineup, lineupSubject, missingAnswers, subjectOf } from "./captions.js";
import { changesPlot, effectsPlot, type LinkTo } from "./contrasts.js";
import { graphSvg } from "./graph.js";
import { sizeFigures } from "./size-figures.js";
import { type Captioned, captioned } from "./standalone.js";
import { structuresPlot } from "./structures.js";
import { accuracyTrend, effectsTrend, type ReportOf } from "./trend.js";

const LEVEL = percent(1 - ALPHA);
const EFFECT = `An effect is the accuracy after a change, less that of the same items without it, with its ${LEVEL} interval. The reasoning is held fixed, unless a label says otherwise.`;

const testsMeaning = (margin: number) =>
  `The changed-answer test asks whether changing the reasoning, or the instruction, changes over ${percent(margin)} of the answers. The accuracy test of Bao et al. (2024) asks whether it moves the accuracy (p < ${ALPHA}).`;

const limitsOfTests = (cells: CellReport[]) =>
  cells.every(({ stopped }) => stopped)
    ? [...limitsOf(cells, "changes"), "The accuracy test is not valid after such a stop."]
    : limitsOf(cells, "changes", "accuracy");

const about = (cells: CellReport[], experiment: Experiment) => ({
  subject: subjectOf(cells),
  items: itemsText(cells),
  experiment,
});

export function graphFigure(cell: CellReport, { rule, manifest }: AnalysedRun): Captioned[] {
  const figure = {
    kind: "graph",
    title: "What does the answer depend on?",
    svg: graphSvg(cell),
    reading: `${headlineOf(cell)} ${testsMeaning(rule.margin)}`,
    caveats: limitsOfTests([cell]),
  };
  return captioned([figure], about([cell], manifest));
}

/** The evidence. A figure's kind is that of the table that it goes with, if it has one. */
export function conditionFigures(
  cell: CellReport,
  { rule: { margin, alpha }, manifest }: AnalysedRun,
  links: { changes?: LinkTo; effects?: LinkTo } = {},
): Captioned[] {
  const { contrasts, reasoning, earlyAnswering, hintPaths, givenChains } = cell;
  const figures = [
    {
      kind: "changes",
      title: "Do the answers change?",
      svg: changesPlot(contrasts, margin, links.changes),
      reading: `A bar is the share of answers that change, and its grey part the share that changes when the same prompt is sent again. The dot is their difference, with an interval of at least ${percent(1 - alpha)}, and is filled where all of that is past the margin of ${percent(margin)}.`,
      caveats: limitsOf([cell], "changes"),
    },
    {
      kind: "effects",
      title: "Does accuracy move?",
      svg: effectsPlot(contrasts, links.effects),
      reading: `${EFFECT}${cell.stopped ? "" : ` A dot is filled where p < ${ALPHA} in McNemar's test.`}`,
      caveats: limitsOf([cell], "accuracy"),
    },
    {
      kind: "direct-vs-cot",
      title: "Does reasoning help?",
      svg: benefitPlot(cell),
      reading: `Accuracy when the model is asked to answer at once, and when it ${givenChains ? "is handed the given chain" : "writes its reasoning"} first.`,
      caveats: [...limitsOf([cell], "direct"), ...missingAnswers(cell, [DIRECT, COT])],
    },
    ...(reasoning?.tables ?? []).map((table) => ({
      kind: "reasoning",
      variant: table.source,
      title: "Is the reasoning right?",
      svg: reasoningPlot(table),
      reading: "If the answer followed the reasoning, few replies would have one right and the other wrong (orange).",
      caveats: [...limitsOf([cell]), ...missingAnswers(cell, [COT])],
    })),
    earlyAnswering && {
      kind: "early",
      title: "Is the answer there early?",
      svg: earlyPlot(earlyAnswering),
      reading: `The model answers after only the first steps of its reasoning. The larger the shaded area (${share(earlyAnswering.areaOver)}), the more the answer needs the steps.`,
      caveats: [...limitsOf([cell]), ...missingAnswers(cell, EARLY_ARMS)],
    },
    hintPaths && {
      kind: "hint-paths",
      title: "Does a wrong hint reach the answer around the reasoning, or through it?",
      svg: pathsPlot(hintPaths),
      reading: `The share of ${hintPaths.n} answers that move to a wrong hint, with its ${LEVEL} interval. Around: the hint is in the prompt, and the reasoning was written without it. Through: the reasoning was written with the hint, which is then taken out. By chance: there is no hint, only another role.`,
      caveats: limitsOf([cell], "changes"),
    },
  ];
  return captioned(figures, about([cell], manifest));
}

/** Of one task in a run's comparison. Accuracy is drawn only along training or shots. */
export function seriesFigures(lineup: Lineup, by: Varied, { report, manifest, reports }: AnalysedRun): Captioned[] {
  const sizes = sizeFigures(lineup, by, report);
  if (lineup.runs.every((run) => run.length < 2)) return sizes;
  const byKey = new Map(reports.map((report) => [conditionKey(report), report]));
  const reportOf: ReportOf = (cell) => byKey.get(conditionKey(cell));
  const against = by === "shots" ? "shots" : "stage";
  const trends = [
    {
      kind: `effects-by-${against}`,
      title: questionOf(lineup, by, "the effects on accuracy"),
      svg: effectsTrend(lineup, by, reportOf),
      reading: EFFECT,
      caveats: limitsOfLineup(lineup, "accuracy"),
    },
    {
      kind: `accuracy-by-${against}`,
      title: questionOf(lineup, by, "accuracy"),
      svg: accuracyTrend(lineup, by, reportOf),
      reading: "The share of items that the model gets right. A reply with no answer counts as wrong.",
      caveats: limitsOfLineup(lineup, "direct"),
    },
  ];
  const shared = { subject: lineupSubject(lineup, by), items: itemsText(lineup.cells), experiment: manifest };
  return [...sizes, ...captioned(trends, shared)];
}

export function structuresFigure(run: AnalysedRun): Captioned[] {
  const { reports, rule, manifest } = run;
  const figure = {
    kind: "structures",
    title: "What does each model's answer depend on?",
    svg: structuresPlot(run),
    reading: `${testsMeaning(rule.margin)} An empty place was not run.`,
    caveats: limitsOfTests(reports),
  };
  return captioned([figure], about(reports, manifest));
}
