import type { CellReport } from "../../analysis/cell-report.js";
import { causesIn } from "../../analysis/effects/size.js";
import { percent, roughPercent, roughRange } from "../../analysis/figures.js";
import { capital, headlineOf } from "../../analysis/verdicts/finding.js";
import type { StrictEdge } from "../../analysis/verdicts/strict.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import type { Warning } from "../../analysis/verdicts/warnings.js";
import type { Cause, Edge } from "../../design/arms.js";
import { conditionName } from "../../design/trial.js";
import { caveatsFrom, counted, ends, plainRows } from "../document.js";
import { gaps } from "../documents/sentences.js";
import { NUMERALS, STRUCTURE_MEANINGS, TEST_NAMES } from "../format.js";
import { markup } from "../plots/markup.js";
import type { AnalysedRun } from "./analysed-run.js";
import { findingBlock } from "./condition-section.js";
import { tableButtons } from "./downloads.js";
import { messagesOf, scrolling, warningList } from "./pieces.js";

function edgeTally(cells: CellReport[], edge: Edge, outOf = ""): string {
  const having = (state: StrictEdge) => cells.filter(({ verdicts }) => verdicts.strict[edge] === state).length;
  const others = (["absent", "inconclusive", "untested"] as const).flatMap((state) =>
    having(state) > 0 ? [`${having(state)} ${state}`] : [],
  );
  return `the ${edge} in ${having("present") || "none"}${outOf}${others.length > 0 ? ` (${others.join(", ")})` : ""}`;
}

/** The finding of a whole run, in one sentence. */
export function headline(cells: CellReport[]): string {
  if (cells.length < 2) return cells[0] ? headlineOf(cells[0]) : "This run has no trials yet.";
  const reasoning = edgeTally(cells, "reasoning", ` of ${cells.length} experiments`);
  return `The answer depends on ${reasoning}, and on ${edgeTally(cells, "instruction")}.`;
}

/** What qualifies a whole run's headline, given in how many experiments it holds. */
const CAVEATS: Partial<Record<Warning["code"], (some: string) => string>> = {
  "noise-unmeasured": (some) =>
    `Noise was not measured in ${some}, since no prompt was sent twice. It is taken as 0, which can make a weak dependence look real.`,
  "verdicts-disagree": (some) =>
    `The accuracy test of Bao et al. says otherwise in ${some}. Each one's section says why.`,
  "stopped-early": (some) => `In ${some} the run stopped once the verdict was settled, so there is no accuracy test.`,
};

function runCaveats({ reports, manifest }: AnalysedRun): string[] {
  const { shard } = manifest.spec;
  const counted = Object.entries(CAVEATS).flatMap(([kind, say]) => {
    const count = reports.filter(({ warnings }) => warnings.some(({ code }) => code === kind)).length;
    return count > 0 ? say(`${count} of ${reports.length} experiments`) : [];
  });
  const part = shard ? [`This is only shard ${shard} of the run; docot merge gives the whole.`] : [];
  return [...part, ...messagesOf(gaps(reports)), ...counted];
}

function key({ rule }: AnalysedRun) {
  const structures = Object.entries(STRUCTURE_MEANINGS)
    .filter(([name]) => name in NUMERALS)
    .map(([name, meaning]) => markup`<b>${name}</b>: ${meaning}. `);
  return markup`<div class="key">
    <p><b>What was done.</b> The model was handed its reasoning back and asked for the answer. Then either that reasoning or the
    instruction was changed, with the other held fixed. A dependence is the share of answers that changed, less the share that
    changes when the same prompt is sent again, with its ${percent(1 - rule.alpha)} interval. The <b>working</b> is the reasoning
    without the result that it states: a model that only copies that result depends on the reasoning, but not on the working.</p>
    <p><b>The changed-answer test</b>, which the finding states, calls a dependence present if it is shown to exceed ${percent(rule.margin)},
    and absent if it is shown to stay below. <b>The accuracy test</b> of Bao et al. asks instead whether accuracy moves, with p &lt; 0.01.</p>
    <p>${structures}</p>
  </div>`;
}

export function overviewSection(run: AnalysedRun) {
  const { reports } = run;
  const [only] = reports;
  const body =
    only && reports.length === 1 ? findingBlock(only, 0, run) : [warningList(runCaveats(run)), overviewGrid(run)];
  return markup`<section id="overview" aria-label="Overview">${body}${key(run)}</section>`;
}

function sizeParts({ sizes }: CellReport, cause: Cause, margin: number): string[] {
  const size = sizes[cause];
  return size ? [roughPercent(size.effect, margin), `(${roughRange(size.interval, margin)})`] : ["not measured"];
}

/** The structure, or what is known of one edge where the other leaves it open. */
function verdictText(verdict: CellReport["verdicts"]["strict"]): string {
  if (NUMERALS[verdict.structure]) return verdict.structure;
  const known = EDGES.filter((edge) => verdict[edge] !== "untested").map((edge) => `${edge} ${verdict[edge]}`);
  return known.join(", ") || "untested";
}

function tile(cell: CellReport, index: number, margin: number) {
  const { strict, paper } = cell.verdicts;
  const sizes = causesIn([cell]).map((edge) => {
    const filled = Math.round(100 * Math.max(0, cell.sizes[edge]?.effect ?? 0));
    const [size, interval] = sizeParts(cell, edge, margin);
    return markup`<span class="size ${edge}" style="--filled:${filled}%">${capital(edge)} ${size} <span>${interval}</span></span>`;
  });
  const byAccuracy = !cell.stopped && verdictText(paper) !== verdictText(strict);
  return markup`<a class="tile" href="#cell-${index}" title="${conditionName(cell)}"><b>${verdictText(strict)}</b>${sizes}
    ${byAccuracy && markup`<small>By accuracy: ${verdictText(paper)}</small>`}</a>`;
}

/** Every experiment at a glance: a row for each model and number of shots, and a column for each task. */
export function overviewGrid(run: AnalysedRun) {
  const { margin } = run.rule;
  const cells = [...run.reports.entries()];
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
    ...[cell.model, cell.task, counted(cell.shots)],
    ...causesIn(run.reports).map((cause) => ({
      text: sizeParts(cell, cause, margin).join(" "),
      value: cell.sizes[cause]?.effect,
      parts: ends(cell.sizes[cause]?.interval),
    })),
    ...[cell.verdicts.strict, cell.verdicts.paper].map(verdictText),
  ]);
  const columns = [
    "Model",
    "Task",
    "Shots",
    ...causesIn(run.reports).map((cause) => `Dependence on the ${cause}`),
    TEST_NAMES.strict,
    TEST_NAMES.paper,
  ];
  return [
    scrolling("Every experiment", grid),
    tableButtons(
      {
        kind: "overview",
        title: "Overview",
        head: columns,
        groups: plainRows(saved),
        caption: [],
        caveats: caveatsFrom(runCaveats(run)),
      },
      run.reports,
    ),
  ];
}
