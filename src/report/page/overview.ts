import type { CellReport } from "../../analysis/cell-report.js";
import { percent } from "../../analysis/figures.js";
import type { StrictEdge } from "../../analysis/verdicts/strict.js";
import type { Edge } from "../../design/arms.js";
import { graphSvg } from "../plots/graph.js";
import { markup } from "../plots/markup.js";
import type { AnalysedRun } from "./analysed-run.js";
import { cellName, plot, warningList } from "./pieces.js";
import { gaps, warningsAt } from "./warnings.js";

function edgeTally(cells: CellReport[], edge: Edge, outOf = ""): string {
  const having = (state: StrictEdge) => cells.filter(({ verdicts }) => verdicts.strict[edge] === state).length;
  const others = (["absent", "inconclusive", "untested"] as const).flatMap((state) =>
    having(state) > 0 ? [`${having(state)} ${state}`] : [],
  );
  return `the ${edge} in ${having("present") || "none"}${outOf}${others.length > 0 ? ` (${others.join(", ")})` : ""}`;
}

/** The finding of a whole run, in one sentence. */
export function headline(cells: CellReport[]): string {
  if (cells.length < 2) return cells[0]?.finding ?? "This run has no trials yet.";
  const reasoning = edgeTally(cells, "reasoning", ` of ${cells.length} experiments`);
  return `The answer is shown to depend on ${reasoning}, and on ${edgeTally(cells, "instruction")}.`;
}

function card(cell: CellReport, index: number, alone: boolean) {
  const warnings = warningList([...(alone ? [] : gaps([cell])), ...warningsAt("verdicts", cell)]);
  return markup`<figure class="card" data-figure="verdicts">
    ${!alone && markup`<figcaption><h3><a href="#cell-${index}">${cellName(cell)}</a></h3></figcaption>`}
    ${plot(graphSvg(cell))}${!alone && markup`<p>${cell.finding}</p>`}${warnings}
  </figure>`;
}

export function verdictsSection({ reports, rule }: AnalysedRun) {
  const alone = reports.length === 1;
  const key = markup`<div class="key">
    <p>Each edge into the answer is tested by changing its cause while the other is held fixed. The edge from instruction to reasoning is assumed.</p>
    <p><b>The paper's verdict</b> calls an edge present if a treatment moves accuracy, with p &lt; 0.01.</p>
    <p><b>The strict verdict</b>, which the finding states, counts changed answers beyond the noise. An edge is present if they are
    shown to exceed ${percent(rule.margin)}, absent if they are shown to stay below it, and otherwise inconclusive (alpha ${rule.alpha}).</p>
  </div>`;
  const cards = reports.map((cell, index) => card(cell, index, alone));
  return markup`<section id="verdicts" aria-label="Verdicts">
    ${alone ? markup`<div class="beside even">${cards}${key}</div>` : markup`${key}<div class="cards">${cards}</div>`}
  </section>`;
}
