import type { CellReport } from "../analysis/cell-report.js";
import type { StrictRule } from "../analysis/options.js";
import { contrastsOf, EDGES } from "../analysis/verdict.js";
import { percent, range, signed, tableLines, wrap } from "./format.js";

const HEAD = ["Do the answers change?", "changed", "noise", "effect", "interval", "level", "left out"];

/** What the strict verdict rests on. */
export function changesTable({ contrasts }: CellReport, { margin, alpha }: StrictRule): string[] {
  const tested = EDGES.flatMap((edge) => contrastsOf(edge, contrasts));
  const rows = tested.map(({ arm, tests, pairs, strict }) => {
    const label = `  ${tests}: ${arm}`;
    if (!strict) return [label, "0/0", "", "", "", "", String(pairs)];
    const { changed, noise, effect, interval, level } = strict;
    const shown = effect === null ? "" : `${signed(effect)}${interval[0] > margin ? "*" : " "}`;
    const leftOut = String(pairs - strict.pairs);
    return [label, `${changed}/${strict.pairs}`, noise.toFixed(3), shown, range(interval), percent(level), leftOut];
  });
  if (rows.length === 0) return [];

  const clusters = tested.flatMap(({ strict }) => (strict && strict.clusters < strict.pairs ? [strict.clusters] : []));
  const clustered = clusters.length > 0 ? ` The items fall into ${Math.max(...clusters)} clusters.` : "";
  const legend = `* The interval is above the margin of ${margin}, with alpha ${alpha} shared within each edge. Left out: pairs with identical prompts, or without two answers.${clustered}`;
  return [...tableLines([HEAD, ...rows]), "", wrap(legend)];
}
