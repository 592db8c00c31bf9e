import * as Plot from "@observablehq/plot";
import { CHECKPOINT } from "../../analysis/compare/entries.js";
import { placesByStep } from "../../analysis/compare/order.js";
import type { ComparedCell, Lineup, Varied } from "../../analysis/compare/series.js";
import { causesIn } from "../../analysis/effects/size.js";
import type { Cause } from "../../design/arms.js";
import { COLOURS, clip, plotSvg } from "./svg.js";

export const SIZES_WIDTH = 520;
const LOOKS = {
  reasoning: { colour: COLOURS.blue, symbol: "circle", side: -1 },
  working: { colour: COLOURS.green, symbol: "triangle", side: 0 },
  instruction: { colour: COLOURS.orange, symbol: "square", side: 1 },
} as const;
const MOST_TICKS = 20;

/** The cells of each run. */
export const runsIn = ({ cells, runs }: Lineup) => runs.map((run) => cells.filter(({ label }) => run.includes(label)));

export const SHARE_SCALE = {
  domain: [0, 1] as number[],
  ticks: [0, 0.25, 0.5, 0.75, 1] as number[],
  tickFormat: ".0%",
  labelArrow: "none",
  labelAnchor: "center",
} as const;

/** Within one run, a stage and a step say all that differs between the names. */
export function shortLabels({ cells, runs }: Lineup): (cell: ComparedCell) => string {
  const short = ({ stage, label }: ComparedCell) => [stage, label.match(CHECKPOINT)?.[1]].filter(Boolean).join(" ");
  const shorts = new Set(cells.map(short));
  const long = cells.some(({ label }) => label.length > 16);
  return long && runs.length === 1 && shorts.size === cells.length
    ? (cell) => short(cell) || cell.label
    : ({ label }) => label;
}

/** The cells' places on a numeric axis, if they have one. Steps that start again in each stage make none. */
function numbersOf({ cells, runs }: Lineup, by: Varied): number[] | undefined {
  if (by === "shots") return cells.map(({ shots }) => shots);
  return runs.length === 1 ? placesByStep(cells) : undefined;
}

/** The sizes against stage, step or shots. Only the cells of one run are joined, by a line in its band. */
export function sizesPlot(lineup: Lineup, by: Varied, margin: number): string | undefined {
  const runs = runsIn(lineup);
  const cells = runs.flat();
  const numbers = numbersOf(lineup, by);
  const placeOf = (cell: ComparedCell) => numbers?.[cells.indexOf(cell)] ?? cells.indexOf(cell);
  const pointsOf = (edge: Cause) =>
    runs.flatMap((run, index) =>
      run.map((cell) => {
        const size = cell.sizes[edge];
        return { run: index, x: placeOf(cell), y: size?.effect, y1: size?.interval[0], y2: size?.interval[1] };
      }),
    );
  if (cells.every(({ sizes }) => Object.keys(sizes).length === 0)) return undefined;

  const labels = cells.map(shortLabels(lineup)).map((label) => clip(label, 24));
  const longest = Math.max(...labels.map(({ length }) => length));
  const tilted = !numbers && cells.length * (longest + 2) > 64;
  const below = tilted ? Math.round(longest * 4.6) : 0;
  const named = {
    domain: [-0.3, cells.length - 0.7],
    ticks: [...cells.keys()].filter((index) => index % Math.ceil(cells.length / MOST_TICKS) === 0),
    tickFormat: (index: number) => labels[index] ?? "",
    tickRotate: tilted ? -40 : 0,
    label: runs.length === 1 ? "Stage of training" : "Model",
  };
  const numeric =
    by === "shots" ? { ticks: numbers, label: "Demonstrations (shots)" } : { ticks: 6, label: "Training step" };
  const marks = causesIn(cells).flatMap((edge, index) => {
    const { colour, symbol, side } = LOOKS[edge];
    // Side by side, so that no interval hides another.
    const [points, at, key] = [pointsOf(edge), { x: "x", dx: 4 * side }, { frameAnchor: "top-left", dy: -30 } as const];
    return [
      Plot.areaY(points, { ...at, y1: "y1", y2: "y2", z: "run", fill: colour, fillOpacity: 0.16 }),
      Plot.ruleX(
        points.filter(({ y }) => y !== undefined),
        { ...at, y1: "y1", y2: "y2", stroke: colour, strokeWidth: 1.5 },
      ),
      Plot.line(points, { ...at, y: "y", z: "run", stroke: colour, strokeWidth: 2 }),
      Plot.dot(points, { ...at, y: "y", fill: colour, symbol, r: 4 }),
      Plot.dot([edge], { ...key, dx: 8 + 140 * index, fill: colour, symbol, r: 4 }),
      Plot.text([`on the ${edge}`], { ...key, dx: 18 + 140 * index, lineAnchor: "middle" }),
    ];
  });
  const stageEnds = cells.filter(({ stage }, index) => stage && stage !== cells[index + 1]?.stage);
  const stages = numbers && stageEnds.length > 1 ? stageEnds : [];
  return plotSvg({
    ariaLabel: `Dependence on the reasoning and on the instruction, for ${labels.join(", ")}`,
    width: SIZES_WIDTH,
    height: 340 + below,
    marginTop: 42,
    marginBottom: 46 + below,
    marginLeft: Math.max(62, below - 10),
    x: {
      labelAnchor: "center",
      labelArrow: "none",
      ...(numbers ? { ...numeric, inset: 14, tickFormat: "~f" } : named),
    },
    y: { ...SHARE_SCALE, grid: true, label: "Dependence (share of answers changed)" },
    marks: [
      Plot.ruleY([0], { strokeOpacity: 0.5 }),
      Plot.ruleY([margin], { strokeDasharray: "3 3", strokeOpacity: 0.7 }),
      Plot.ruleX(stages, { x: placeOf, strokeOpacity: 0.2 }),
      Plot.text(stages, { x: placeOf, text: "stage", frameAnchor: "top", dy: -16, fillOpacity: 0.7 }),
      marks,
    ],
  });
}
