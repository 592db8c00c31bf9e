import * as Plot from "@observablehq/plot";
import type { ChainSteps } from "../../analysis/deciding/chain-steps.js";
import { decidingSteps, findingOf, hasForced } from "../documents/deciding.js";
import { COLOURS, clip, plotSvg } from "./svg.js";

/** The chance of a chain's answer after each step. `linkTo` gives a step's address in the page, from 1. */
export function decidingPlot(chain: ChainSteps, linkTo: (step: number) => string): string {
  const { steps, curve, start } = chain;
  const deciding = decidingSteps(chain);
  const forced = hasForced(chain) ? [start, ...steps].map(({ forced }, boundary) => [boundary, forced]) : [];
  // Each level begins at its step's mark, so that a jump lies on the step that makes it.
  const span = { x1: "from", x2: ({ to }: { to: number }) => to + 1 };
  const outline = curve.flatMap(({ from, to, v }, index) => [
    ...(curve[index - 1]?.to === from - 1 ? [] : [[from, Number.NaN]]),
    [from, v],
    [to + 1, v],
  ]);
  return plotSvg({
    ariaLabel: `The chance of the answer after each step. ${findingOf(chain)}`,
    width: 900,
    height: 230,
    marginTop: 40,
    marginBottom: 40,
    marginLeft: 46,
    x: {
      domain: [0, steps.length + 1],
      ticks: Math.min(10, steps.length + 1),
      tickFormat: (step: number) => (step > steps.length ? "" : String(step)),
      label: "Step",
      labelAnchor: "center",
      labelArrow: "none",
    },
    y: {
      domain: [0, 1],
      ticks: [0, 0.25, 0.5, 0.75, 1],
      tickFormat: ".0%",
      grid: true,
      label: "Chance of the answer",
      labelArrow: "none",
    },
    marks: [
      Plot.rect(curve, {
        ...span,
        y1: ({ interval }) => interval[0],
        y2: ({ interval }) => interval[1],
        fill: COLOURS.blue,
        fillOpacity: 0.18,
      }),
      Plot.ruleX(deciding, { x: "number", stroke: COLOURS.orange, strokeWidth: 4, strokeOpacity: 0.55 }),
      Plot.text(deciding, {
        x: "number",
        // Neighbours would print over each other.
        text: ({ number }, index) =>
          number - (deciding[index - 1]?.number ?? -Infinity) > steps.length / 40 ? String(number) : "",
        frameAnchor: "top",
        dy: -16,
        fill: COLOURS.orange,
        fontWeight: 650,
      }),
      Plot.line([...forced, ...forced.slice(-1).map(([boundary = 0, last]) => [boundary + 1, last])], {
        curve: "step-after",
        stroke: COLOURS.purple,
        strokeDasharray: "4 3",
      }),
      Plot.text(forced.length > 0 ? ["╌ forced"] : [], { frameAnchor: "top-right", dy: -36, fill: COLOURS.purple }),
      Plot.line(outline, { stroke: COLOURS.blue, strokeWidth: 2 }),
      Plot.rect(steps, {
        x1: (_, index) => index + 0.5,
        x2: (_, index) => index + 1.5,
        fillOpacity: 0,
        href: (_, index) => linkTo(index + 1),
        title: ({ text }, index) => `${index + 1}. ${clip(text.trim(), 120)}`,
      }),
    ],
  });
}
