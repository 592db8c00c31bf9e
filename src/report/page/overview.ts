import type { CellReport } from "../../analysis/cell-report.js";
import { percent } from "../../analysis/figures.js";
import { headlineOf } from "../../analysis/verdicts/finding.js";
import type { StrictEdge } from "../../analysis/verdicts/strict.js";
import type { Warning } from "../../analysis/verdicts/warnings.js";
import type { Edge } from "../../design/arms.js";
import { NUMERALS, STRUCTURE_MEANINGS } from "../format.js";
import { markup } from "../plots/markup.js";
import type { AnalysedRun } from "./analysed-run.js";
import { findingBlock } from "./finding-block.js";
import { overviewGrid } from "./grid.js";
import { warningList } from "./pieces.js";
import { gaps } from "./warnings.js";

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
  return [...part, ...gaps(reports), ...counted];
}

function key({ rule }: AnalysedRun) {
  const structures = Object.entries(STRUCTURE_MEANINGS)
    .filter(([name]) => name in NUMERALS)
    .map(([name, meaning]) => markup`<b>${name}</b>: ${meaning}. `);
  return markup`<div class="key">
    <p><b>What was done.</b> The model was handed its reasoning back and asked for the answer. Then either that reasoning or the
    instruction was changed, with the other held fixed. A dependence is the share of answers that changed, less the share that
    changes when the same prompt is sent again, with its ${percent(1 - rule.alpha)} interval.</p>
    <p><b>The changed-answer test</b>, which the finding states, calls a dependence present if it is shown to exceed ${percent(rule.margin)},
    and absent if it is shown to stay below. <b>The accuracy test</b> of Bao et al. asks instead whether accuracy moves, with p &lt; 0.01.</p>
    <p>${structures}</p>
  </div>`;
}

export function overviewSection(run: AnalysedRun) {
  const { reports, rule } = run;
  const [only] = reports;
  const body =
    only && reports.length === 1 ? findingBlock(only, rule) : [warningList(runCaveats(run)), overviewGrid(run)];
  return markup`<section id="overview" aria-label="Overview">${body}${key(run)}</section>`;
}
