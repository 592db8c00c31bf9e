import * as Plot from "@observablehq/plot";
import type { Contrasts } from "../../analysis/verdicts/verdict.js";
import { estimates, groupedContrasts, type LinkTo, rowsPlot } from "./rows.js";
import { COLOURS } from "./svg.js";

/** The share of answers that each treatment changes, against the noise and the margin. */
export function changesPlot(contrasts: Contrasts, margin: number, linkTo?: LinkTo): string | undefined {
  const measured = groupedContrasts(contrasts).flatMap(({ strict, ...row }) => {
    if (!strict || strict.effect === null) return [];
    const { effect, interval, noise, changed, pairs } = strict;
    return [{ ...row, value: effect, interval, noise, share: changed / pairs, marked: interval[0] > margin }];
  });
  const lowest = Math.min(0, ...measured.map(({ interval }) => interval[0]));
  const bar = { x1: 0, y1: ({ y }: { y: number }) => y - 0.36, y2: ({ y }: { y: number }) => y + 0.36 };
  return rowsPlot(measured, {
    label: "Changed answers against the noise",
    x: { domain: [lowest, 1], ticks: 4, tickFormat: ".0%", label: "Changed (bar), noise (grey), the excess (dot)" },
    linkTo,
    marks: (rows) => [
      Plot.rect(rows, { ...bar, x2: "share", fill: "colour", fillOpacity: 0.22 }),
      Plot.rect(rows, { ...bar, x2: "noise", fill: COLOURS.grey, fillOpacity: 0.75 }),
      Plot.ruleX([0], { strokeOpacity: 0.5 }),
      Plot.ruleX([margin], { strokeDasharray: "3 3", strokeOpacity: 0.7 }),
      Plot.text([margin], { x: (at) => at, frameAnchor: "top", dy: -14, text: () => "margin" }),
      estimates(rows),
    ],
  });
}
