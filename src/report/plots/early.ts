import * as Plot from "@observablehq/plot";
import type { EarlyAnswering } from "../../analysis/effects/early-answering.js";
import { COLOURS, plotSvg, WIDTH } from "./svg.js";

export function earlyPlot({ curve }: EarlyAnswering): string {
  const at = { x: "steps", y: "sameAnswer" };
  const share = { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1], tickFormat: ".0%", labelArrow: "none" } as const;
  return plotSvg({
    ariaLabel: "The early-answering curve",
    width: WIDTH,
    height: 240,
    marginTop: 28,
    marginBottom: 44,
    marginLeft: 52,
    x: { ...share, label: "Share of the steps given", labelAnchor: "center" },
    y: { ...share, label: "Same answer as after all steps", grid: true },
    marks: [
      Plot.areaY(curve, { x: "steps", y1: "sameAnswer", y2: 1, fill: COLOURS.purple, fillOpacity: 0.15 }),
      Plot.line(curve, { ...at, stroke: COLOURS.purple, strokeWidth: 2 }),
      Plot.dot(curve, { ...at, fill: COLOURS.purple, r: 4 }),
    ],
  });
}
