import type { CellReport } from "../../analysis/cell-report.js";
import { roughPercent, roughRange } from "../../analysis/figures.js";
import { capital } from "../../analysis/verdicts/finding.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import type { Edge } from "../../design/arms.js";
import { NUMERALS, TEST_NAMES } from "../format.js";
import { markup } from "../plots/markup.js";
import { modelOrder } from "../plots/series.js";
import type { AnalysedRun } from "./analysed-run.js";
import { tableButtons } from "./downloads.js";
import { cellName, scrolling } from "./pieces.js";

/** The places of a run's cells in `reports`, with each family's stages in training order. */
export function readingOrder(run: AnalysedRun): [number, CellReport][] {
  const models = modelOrder(run);
  return [...run.reports.entries()].sort(([, a], [, b]) => models.indexOf(a.model) - models.indexOf(b.model));
}

function sizeParts({ sizes }: CellReport, edge: Edge, margin: number): string[] {
  const size = sizes[edge];
  return size ? [roughPercent(size.effect, margin), `(${roughRange(size.interval, margin)})`] : ["not tested"];
}

/** The structure, or what is known of one edge where the other leaves it open. */
function verdictText(verdict: CellReport["verdicts"]["strict"]): string {
  if (NUMERALS[verdict.structure]) return verdict.structure;
  const known = EDGES.filter((edge) => verdict[edge] !== "untested").map((edge) => `${edge} ${verdict[edge]}`);
  return known.join(", ") || "untested";
}

function tile(cell: CellReport, index: number, margin: number) {
  const { strict, paper } = cell.verdicts;
  const sizes = EDGES.map((edge) => {
    const filled = Math.round(100 * Math.max(0, cell.sizes[edge]?.effect ?? 0));
    const [size, interval] = sizeParts(cell, edge, margin);
    return markup`<span class="size ${edge}" style="--filled:${filled}%">${capital(edge)} ${size} <span>${interval}</span></span>`;
  });
  const byAccuracy = !cell.stopped && verdictText(paper) !== verdictText(strict);
  return markup`<a class="tile" href="#cell-${index}" title="${cellName(cell)}"><b>${verdictText(strict)}</b>${sizes}
    ${byAccuracy && markup`<small>By accuracy: ${verdictText(paper)}</small>`}</a>`;
}

/** Every experiment at a glance: a row for each model and number of shots, and a column for each task. */
export function overviewGrid(run: AnalysedRun) {
  const { margin } = run.rule;
  const cells = readingOrder(run);
  const rowOf = ({ model, shots }: CellReport) => `${model}, ${shots}-shot`;
  const tasks = [...new Set(run.reports.map(({ task }) => task))];
  const rows = [...new Set(cells.map(([, cell]) => rowOf(cell)))].map((row) => {
    const tiles = tasks.map((task) => {
      const found = cells.find(([, cell]) => rowOf(cell) === row && cell.task === task);
      return markup`<td>${found && tile(found[1], found[0], margin)}</td>`;
    });
    return markup`<tr><th scope="row">${row}</th>${tiles}</tr>`;
  });
  const head = tasks.map((task) => markup`<th scope="col">${task}</th>`);
  const grid = markup`<table class="grid"><thead><tr><th scope="col">Model</th>${head}</tr></thead><tbody>${rows}</tbody></table>`;
  const saved = cells.map(([, cell]) => [
    ...[cell.model, cell.task, cell.shots],
    ...EDGES.map((edge) => sizeParts(cell, edge, margin).join(" ")),
    ...[cell.verdicts.strict, cell.verdicts.paper].map(verdictText),
  ]);
  const columns = [
    "Model",
    "Task",
    "Shots",
    ...EDGES.map((edge) => `Dependence on the ${edge}`),
    TEST_NAMES.strict,
    TEST_NAMES.paper,
  ];
  return [scrolling("Every experiment", grid), tableButtons("Overview", [columns, ...saved])];
}
