import type { CellReport } from "../../analysis/cell-report.js";
import type { StrictRule } from "../../analysis/options.js";
import { capital, evidenceOn } from "../../analysis/verdicts/finding.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { graphSvg } from "../plots/graph.js";
import { markup } from "../plots/markup.js";
import { caveatsOf, verdictLines } from "../sentences.js";
import { cellName, plot, warningList } from "./pieces.js";
import { gaps } from "./warnings.js";

/** What stands under a cell's headline: the evidence on each edge, the caveats, and both tests' graphs. */
export function findingBlock(cell: CellReport, rule: StrictRule) {
  const evidence = EDGES.map((edge) => markup`<p><b>${capital(edge)}.</b> ${evidenceOn(edge, cell, rule)}</p>`);
  const caveats = [...gaps([cell]), ...caveatsOf(cell).map(({ message }) => message)];
  const words = { title: "What does the answer depend on?", about: cellName(cell), notes: [cell.finding, ...caveats] };
  return markup`<figure class="beside verdict" data-figure="verdicts">
    <div>${evidence}${warningList(caveats)}</div>
    <div class="card">${plot(graphSvg(cell), words)}${verdictLines(cell).map((line) => markup`<p>${line}</p>`)}</div>
  </figure>`;
}
