import type { CellReport } from "../../analysis/cell-report.js";
import { range, signed } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import type { Report } from "../../analysis/report.js";
import { headlineOf } from "../../analysis/verdicts/finding.js";
import { COT, DIRECT } from "../../design/arms.js";
import { conditionName } from "../../design/trial.js";
import { conditionSection, findingOf } from "../documents/report.js";
import { findingCaveats, unanswered } from "../documents/sentences.js";
import { pValue } from "../format.js";
import { benefitPlot, earlyPlot, pathsPlot, reasoningPlot } from "../plots/answers.js";
import { changesPlot, effectsPlot } from "../plots/contrasts.js";
import { graphSvg } from "../plots/graph.js";
import { markup } from "../plots/markup.js";
import type { AnalysedRun } from "./analysed-run.js";
import { itemsLink, type View } from "./data.js";
import { tableButtons } from "./downloads.js";
import { bareTable, count, messagesOf, panel, plot, valueHtml, warningList } from "./pieces.js";

// With more experiments than this, the evidence for each is folded away.
const MOST_UNFOLDED = 3;

/** What stands under a condition's headline: the evidence on each edge, the caveats, and both tests' graphs. */
export function findingBlock(cell: CellReport, rule: StrictRule) {
  const { evidence, verdicts } = findingOf(cell, rule);
  const caveats = messagesOf(findingCaveats(cell));
  const words = {
    title: "What does the answer depend on?",
    about: conditionName(cell),
    notes: [cell.finding, ...caveats],
  };
  return markup`<figure class="beside verdict" data-figure="verdicts">
    <div>${evidence.map((line) => markup`<p>${line}</p>`)}${warningList(caveats)}</div>
    <div class="card">${plot(graphSvg(cell), words)}${verdicts.map((line) => markup`<p>${line}</p>`)}</div>
  </figure>`;
}

/** By the kind of table that they go with. */
function plotsOf(cell: CellReport, index: number, margin: number): Partial<Record<string, (string | undefined)[]>> {
  const { contrasts, reasoning, earlyAnswering, hintPaths } = cell;
  return {
    changes: [
      changesPlot(contrasts, margin, (arm) =>
        itemsLink(index, arm, contrasts[arm]?.strict?.changed ? "strict" : "all"),
      ),
    ],
    effects: [effectsPlot(contrasts, (arm) => itemsLink(index, arm, contrasts[arm]?.changed ? "changed" : "all"))],
    reasoning: reasoning?.tables.filter(({ n }) => n > 0).map(reasoningPlot),
    early: earlyAnswering && [earlyPlot(earlyAnswering)],
    "hint-paths": hintPaths && [pathsPlot(hintPaths)],
  };
}

function benefitPanel(cell: CellReport, index: number) {
  const cot = cell.contrasts[COT.name];
  if (!cot) return undefined;
  const made = (count: number, word: string, view: View) =>
    valueHtml({ text: `${count} ${word}`, pairs: count > 0 ? { arm: COT.name, view } : undefined }, index);
  return panel({
    kind: "benefit",
    about: conditionName(cell),
    title: "Does reasoning help?",
    caption: `Accuracy when the model answers at once (direct), and when it ${cell.givenChains ? "is handed the given chain" : "writes its reasoning"} first (cot).`,
    plots: [benefitPlot(cell)],
    beside: markup`<p>Of ${cot.pairs} items, reasoning makes ${made(cot.gained, "correct", "gained")}
      and ${made(cot.lost, "wrong", "lost")}: an effect of ${signed(cot.ate)} ${range(cot.interval)}, p ${pValue(cot.p)}.</p>`,
    warnings: messagesOf(unanswered(cell, [DIRECT, COT])),
  });
}

function evidenceHtml(cell: CellReport, index: number, report: Report) {
  const { tables, caveats, notes } = conditionSection(cell, report);
  const [about, plots] = [conditionName(cell), plotsOf(cell, index, report.margin)];
  const panels = tables.map((table) => [
    panel({
      kind: table.kind,
      title: table.title,
      about,
      caption: table.caption.join(" "),
      plots: plots[table.kind] ?? [],
      beside: [bareTable(table, index), tableButtons(`${about}: ${table.title}`, table)],
      warnings: messagesOf(table.caveats),
      stacked: ["effects", "reasoning", "hint-paths"].includes(table.kind),
    }),
    table.kind === "effects" && benefitPanel(cell, index),
  ]);
  const shown = new Set(messagesOf([...findingCaveats(cell), ...tables.flatMap((table) => table.caveats)]));
  const hasDropped = Object.values(cell.contrasts).some((contrast) => contrast?.dropped);
  return markup`${panels}${warningList(messagesOf(caveats).filter((message) => !shown.has(message)))}
    <ul class="notes">${notes.map((note) => markup`<li>${note}</li>`)}</ul>
    ${hasDropped && markup`<p><a href="${itemsLink(index, "", "dropped")}">List the pairs with a skipped or failed trial</a></p>`}`;
}

export function conditionHtml(cell: CellReport, index: number, { report, reports }: AnalysedRun) {
  const evidence = evidenceHtml(cell, index, report);
  return markup`<section id="cell-${index}">
    <h2>${conditionName(cell)} <small>${count(cell.items)} items</small></h2>
    ${reports.length > 1 && markup`<p class="finding">${headlineOf(cell)}</p>${findingBlock(cell, report)}`}
    ${reports.length > MOST_UNFOLDED ? markup`<details class="evidence"><summary>Figures and tables</summary>${evidence}</details>` : evidence}
  </section>`;
}
