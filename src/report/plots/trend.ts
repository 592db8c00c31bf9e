import * as Plot from "@observablehq/plot";
import type { CellReport } from "../../analysis/cell-report.js";
import { ARMS, type Arm, COT, DIRECT } from "../../design/arms.js";
import { groupedContrasts } from "./contrasts.js";
import { COLOURS, clip, plotSvg, WIDTH } from "./svg.js";

/** A number of shots, or a stage of training. */
export interface Step {
  label: string;
  report: CellReport;
}

interface Point {
  arm: string;
  step: number;
  value: number;
  interval?: [number, number];
}

const testsEdge = ({ tests }: Pick<Arm, "tests">) => tests === "reasoning" || tests === "instruction";
const EDGE_ARMS = ARMS.filter(testsEdge).map(({ name }) => name);
const ACCURACY_ARMS = [COT.name, DIRECT.name];
const PALETTE = [COLOURS.blue, COLOURS.green, COLOURS.orange, COLOURS.red, COLOURS.purple, COLOURS.grey];
const SYMBOLS = ["circle", "square", "triangle", "diamond", "cross", "star", "wye"] as const;

/** The `usual` arms keep their colours from one plot to the next. */
function linesPlot(
  steps: Step[],
  points: Point[],
  usual: string[],
  y: Plot.ScaleOptions & { label: string },
): string | undefined {
  const arms = [...new Set(points.map(({ arm }) => arm))];
  if (arms.length === 0) return undefined;
  // Side by side at each step, so that no interval hides another.
  const shift = (arm: string) => (arms.indexOf(arm) - (arms.length - 1) / 2) * Math.min(0.06, 0.4 / arms.length);
  const x = ({ step, arm }: Point) => step + shift(arm);
  const ranged = points.flatMap(({ interval, ...point }) =>
    interval ? [{ ...point, low: interval[0], high: interval[1] }] : [],
  );
  const placeOf = (arm: string) => [...new Set([...usual, ...arms])].indexOf(arm);
  // An arm may be called "gold", which Plot would take for a colour if it were given the names.
  const colourOf = (arm: string) => PALETTE[placeOf(arm) % PALETTE.length];
  const symbolOf = (arm: string) => SYMBOLS[placeOf(arm) % SYMBOLS.length];
  const [colour, symbol] = [({ arm }: Point) => colourOf(arm), ({ arm }: Point) => symbolOf(arm)];
  const legend = (arm: string, index: number) => [
    Plot.dot([arm], { frameAnchor: "top-right", dx: 14, dy: 6 + 18 * index, fill: colourOf, symbol: symbolOf, r: 4 }),
    Plot.text([clip(arm, 11)], { frameAnchor: "top-right", dx: 24, dy: 18 * index + 1, textAnchor: "start" }),
  ];
  const crowded = steps.length * Math.max(...steps.map(({ label }) => label.length)) > 36;
  return plotSvg({
    ariaLabel: `${y.label}, from ${steps.map(({ label }) => label).join(" to ")}`,
    width: WIDTH,
    height: Math.max(250, 18 * arms.length + 60) + (crowded ? 60 : 0),
    marginTop: 28,
    marginBottom: crowded ? 90 : 30,
    marginLeft: 48,
    marginRight: 100,
    x: {
      domain: [-0.4, steps.length - 0.6],
      ticks: [...steps.keys()],
      tickFormat: (step: number) => clip(steps[step]?.label ?? "", 16),
      tickRotate: crowded ? -45 : 0,
      label: null,
    },
    y: { grid: true, nice: true, ticks: 5, tickFormat: "~f", labelArrow: "none", ...y },
    marks: [
      Plot.ruleY([0], { strokeOpacity: 0.5 }),
      Plot.ruleX(ranged, { x, y1: "low", y2: "high", stroke: colour, strokeOpacity: 0.6, strokeWidth: 1.5 }),
      Plot.line(points, { x, y: "value", z: "arm", stroke: colour }),
      Plot.dot(points, { x, y: "value", fill: colour, symbol, r: 4 }),
      arms.map(legend),
    ],
  });
}

export function effectsTrend(steps: Step[]): string | undefined {
  const points = steps.flatMap(({ report }, step) =>
    groupedContrasts(report.contrasts)
      .filter(testsEdge)
      .map(({ arm, ate, interval }) => ({ arm, step, value: ate, interval })),
  );
  return linesPlot(steps, points, EDGE_ARMS, { label: "Effect on accuracy, with 99% interval" });
}

export function accuracyTrend(steps: Step[]): string | undefined {
  const points = steps.flatMap(({ report }, step) =>
    ACCURACY_ARMS.flatMap((arm) => {
      const value = report.arms[arm]?.accuracy ?? null;
      return value === null ? [] : [{ arm, step, value }];
    }),
  );
  return linesPlot(steps, points, ACCURACY_ARMS, { label: "Accuracy", domain: [0, 1] });
}
