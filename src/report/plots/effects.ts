import * as Plot from "@observablehq/plot";
import { ALPHA } from "../../analysis/effects/contrast.js";
import type { Contrasts } from "../../analysis/verdicts/verdict.js";
import { estimates, groupedContrasts, type LinkTo, rowsPlot } from "./rows.js";

/** The forest plot of effects on accuracy. */
export function effectsPlot(contrasts: Contrasts, linkTo?: LinkTo): string | undefined {
  const all = groupedContrasts(contrasts);
  const widest = Math.max(0.1, ...all.flatMap(({ interval }) => interval.map(Math.abs)));
  const reach = Math.ceil(widest * 10) / 10;
  return rowsPlot(all, {
    label: "Effects on accuracy, with 99% intervals",
    x: { domain: [-reach, reach], label: "Effect on accuracy (filled: p < 0.01)", tickFormat: "~f" },
    linkTo,
    marks: (rows) => [
      Plot.ruleX([0], { strokeOpacity: 0.5 }),
      estimates(rows.map((row) => ({ ...row, value: row.ate, marked: row.p < ALPHA }))),
    ],
  });
}
