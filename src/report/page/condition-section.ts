import type { CellReport } from "../../analysis/cell-report.js";
import { joined, textOf } from "../../analysis/sentence.js";
import { headlineOf } from "../../analysis/verdicts/finding.js";
import { COT, DIRECT } from "../../design/arms.js";
import { conditionName } from "../../design/trial.js";
import { conditionSection, findingOf } from "../documents/report.js";
import { benefitLine, findingCaveats, unanswered } from "../documents/sentences.js";
import { conditionFigures, graphFigure } from "../plots/figures.js";
import { markup } from "../plots/markup.js";
import type { Captioned } from "../plots/standalone.js";
import type { AnalysedRun } from "./analysed-run.js";
import { itemsLink } from "./data.js";
import { tableButtons } from "./downloads.js";
import { bareTable, caveatsHtml, count, messagesOf, panel, plot, valueHtml, warningList } from "./pieces.js";

// With more experiments than this, the evidence for each is folded away.
export const MOST_UNFOLDED = 3;

/** What stands under a condition's headline: the evidence on each edge, the caveats, and both tests' graphs. */
export function findingBlock(cell: CellReport, index: number, run: AnalysedRun) {
  const { evidence, verdicts } = findingOf(cell, run.rule);
  const caveats = caveatsHtml(findingCaveats(cell), index);
  return markup`<figure class="beside verdict" data-figure="verdicts">
    <div>${evidence.map((line) => markup`<p>${valueHtml(line, index)}</p>`)}${warningList(caveats)}</div>
    <div class="card">${graphFigure(cell, run).map(plot)}${verdicts.map((line) => markup`<p>${line}</p>`)}</div>
  </figure>`;
}

function benefitPanel(cell: CellReport, index: number, plots: Captioned[]) {
  const [line, [figure]] = [benefitLine(cell), plots];
  if (!line || !figure) return undefined;
  return panel({
    kind: "benefit",
    title: figure.title,
    caption: figure.reading,
    plots,
    beside: markup`<p>${valueHtml(line, index)}</p>`,
    warnings: caveatsHtml(unanswered(cell, [DIRECT, COT]), index),
  });
}

function evidenceHtml(cell: CellReport, index: number, run: AnalysedRun) {
  const { tables, caveats, notes } = conditionSection(cell, run.report, Number.POSITIVE_INFINITY);
  const figures = conditionFigures(cell, run, {
    changes: (arm) => itemsLink(index, arm, cell.contrasts[arm]?.strict?.changed ? "strict" : "all"),
    effects: (arm) => itemsLink(index, arm, cell.contrasts[arm]?.changed ? "changed" : "all"),
  });
  const plotsOf = (kind: string) => figures.filter((figure) => figure.kind === kind);
  const panels = tables.map((table) => [
    panel({
      kind: table.kind,
      title: table.title,
      caption: valueHtml(joined(table.caption), index),
      plots: plotsOf(table.kind),
      beside: [bareTable(table, index), tableButtons(table, [cell])],
      warnings: caveatsHtml(table.caveats, index),
      stacked: ["changes", "effects", "reasoning", "hint-paths"].includes(table.kind),
    }),
    table.kind === "effects" && benefitPanel(cell, index, plotsOf("direct-vs-cot")),
  ]);
  const shown = new Set(messagesOf([...findingCaveats(cell), ...tables.flatMap((table) => table.caveats)]));
  const unshown = caveats.filter(({ message }) => !shown.has(message));
  const benefit = textOf(benefitLine(cell) ?? "");
  const hasDropped = Object.values(cell.contrasts).some((contrast) => contrast?.dropped);
  return markup`${panels}${warningList(caveatsHtml(unshown, index))}
    <ul class="notes">${notes.filter((note) => textOf(note) !== benefit).map((note) => markup`<li>${valueHtml(note, index)}</li>`)}</ul>
    ${hasDropped && markup`<p><a href="${itemsLink(index, "", "dropped")}">List the pairs with a skipped or failed trial</a></p>`}`;
}

export function conditionHtml(cell: CellReport, index: number, run: AnalysedRun) {
  const { reports } = run;
  const evidence = evidenceHtml(cell, index, run);
  return markup`<section id="cell-${index}">
    <h2>${conditionName(cell)} <small>${count(cell.items)} items</small></h2>
    ${reports.length > 1 && markup`<p class="finding">${headlineOf(cell)}</p>${findingBlock(cell, index, run)}`}
    ${reports.length > MOST_UNFOLDED ? markup`<details class="evidence"><summary>Figures and tables</summary>${evidence}</details>` : evidence}
  </section>`;
}
