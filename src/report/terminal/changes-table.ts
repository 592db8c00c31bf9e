import type { CellReport } from "../../analysis/cell-report.js";
import { rangeBeside } from "../../analysis/figures.js";
import type { StrictRule } from "../../analysis/options.js";
import { contrastsOf, EDGES } from "../../analysis/verdicts/verdict.js";
import { percent, signed, tableLines, wrap } from "../format.js";
import { noiseText } from "../sentences.js";

const HEAD = ["Do the answers change?", "changed", "noise", "effect", "interval", "level", "left out"];

/** What the strict verdict rests on. The first row is the head. */
export function changesRows(cell: CellReport, { margin, alpha }: StrictRule) {
  const { contrasts } = cell;
  const tested = EDGES.flatMap((edge) => contrastsOf(edge, contrasts));
  const rows = tested.map(({ arm, tests, pairs, strict }) => {
    const label = `  ${tests}: ${arm}`;
    if (!strict) return [label, "0/0", "", "", "", "", String(pairs)];
    const { changed, noise, effect, interval, level } = strict;
    const shown = effect === null ? "" : `${signed(effect)}${interval[0] > margin ? "*" : " "}`;
    const leftOut = String(pairs - strict.pairs);
    return [
      label,
      `${changed}/${strict.pairs}`,
      noiseText(cell, noise),
      shown,
      rangeBeside(interval, margin),
      percent(level),
      leftOut,
    ];
  });
  if (rows.length === 0) return undefined;

  const clusters = tested.flatMap(({ strict }) => (strict && strict.clusters < strict.pairs ? [strict.clusters] : []));
  const clustered = clusters.length > 0 ? ` The items fall into ${Math.max(...clusters)} clusters.` : "";
  const legend = `* The interval is above the margin of ${margin}, with alpha ${alpha} shared within each edge. Left out: pairs with identical prompts, or without two answers.${clustered}`;
  return { rows: [HEAD, ...rows], legend };
}

export function changesTable(cell: CellReport, rule: StrictRule): string[] {
  const changes = changesRows(cell, rule);
  return changes ? [...tableLines(changes.rows), "", wrap(changes.legend)] : [];
}
