import type { CellReport } from "../../analysis/cell-report.js";
import { percent, share } from "../../analysis/figures.js";
import { headlineOf } from "../../analysis/verdicts/finding.js";
import { COT, EARLY_ARMS } from "../../design/arms.js";
import { earlyPlot } from "../plots/early.js";
import { markup } from "../plots/markup.js";
import { reasoningPlot } from "../plots/reasoning.js";
import { notes } from "../sentences.js";
import { earlyArea } from "../terminal/early-curve.js";
import { reasoningRows } from "../terminal/reasoning-table.js";
import type { AnalysedRun } from "./analysed-run.js";
import { benefitFigure, changesFigure, describeArm, effectsFigure } from "./contrast-figures.js";
import { itemsLink } from "./data.js";
import { findingBlock } from "./finding-block.js";
import { measureFigures } from "./measures-section.js";
import { cellName, count, figure, table } from "./pieces.js";
import { unanswered } from "./warnings.js";

function earlyFigure(cell: CellReport, index: number) {
  const early = cell.earlyAnswering;
  if (!early) return undefined;
  const rows = EARLY_ARMS.map(({ name }, step) => [
    cell.contrasts[name]?.changed ? markup`<a href="${itemsLink(index, name)}">${name}</a>` : name,
    percent(early.curve[step]?.steps ?? 0),
    share(early.curve[step]?.sameAnswer ?? null),
  ]);
  return figure({
    kind: "early",
    about: cellName(cell),
    title: "Is the answer there early?",
    caption: `The share of ${early.items} answers that equal the control's, with the reasoning cut short. ${earlyArea(early)}`,
    plots: [earlyPlot(early)],
    beside: table(`${cellName(cell)}: early answering`, ["Arm", "Steps given", "Same answer"], rows),
    warnings: unanswered(
      cell,
      EARLY_ARMS.map(({ name }) => name),
    ),
  });
}

function reasoningFigure(cell: CellReport) {
  if (!cell.reasoning?.tables.some(({ n }) => n > 0)) return undefined;
  return figure({
    kind: "reasoning",
    about: cellName(cell),
    title: "Is the reasoning right?",
    caption: "The reasoning that the model wrote in cot, against its answer.",
    plots: cell.reasoning.tables.map(reasoningPlot),
    beside: markup`<p>If the answer followed the reasoning, few replies would fall in the orange squares.</p>
      ${reasoningRows(cell.reasoning).agreements.map((line) => markup`<p>${line}</p>`)}`,
    warnings: unanswered(cell, [COT.name]),
  });
}

function armsTable(cell: CellReport, index: number) {
  const rows = Object.entries(cell.arms).flatMap(([name, arm]) => {
    if (!arm) return [];
    const counts = [arm.n, arm.unparsed, arm.truncated, arm.skipped, arm.failed, arm.pending].map(count);
    return [[markup`${name} <small>${describeArm(name)}</small>`, share(arm.accuracy), ...counts]];
  });
  const hasDropped = Object.values(cell.contrasts).some((contrast) => contrast?.dropped);
  const head = ["Arm", "Accuracy", "Scored", "Unreadable", "Cut off", "Skipped", "Failed", "Not run"];
  return markup`<ul class="notes">${notes(cell).map((note) => markup`<li>${note}</li>`)}</ul>
    <details><summary>Accuracy and trials in each arm</summary>${table(`${cellName(cell)}: arms`, head, rows)}
    ${hasDropped && markup`<p><a href="${itemsLink(index, "", "dropped")}">List the pairs with a skipped or failed trial</a></p>`}</details>`;
}

// With more experiments than this, the evidence for each is folded away.
const MOST_UNFOLDED = 3;

export function cellSection(cell: CellReport, index: number, { rule, reports }: AnalysedRun) {
  const evidence = markup`${changesFigure(cell, index, rule.margin)}${effectsFigure(cell, index)}${benefitFigure(cell, index)}
    ${reasoningFigure(cell)}${earlyFigure(cell, index)}${measureFigures(cell)}${armsTable(cell, index)}`;
  return markup`<section id="cell-${index}">
    <h2>${cellName(cell)} <small>${count(cell.items)} items</small></h2>
    ${reports.length > 1 && markup`<p class="finding">${headlineOf(cell)}</p>${findingBlock(cell, rule)}`}
    ${reports.length > MOST_UNFOLDED ? markup`<details class="evidence"><summary>Figures and tables</summary>${evidence}</details>` : evidence}
  </section>`;
}
