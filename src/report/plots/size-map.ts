import * as Plot from "@observablehq/plot";
import type { Lineup } from "../../analysis/compare/series.js";
import { runsIn, SHARE_SCALE, SIZES_WIDTH, shortLabels } from "./sizes.js";
import { COLOURS, clip, plotSvg } from "./svg.js";

const PALETTE = [COLOURS.purple, COLOURS.green, COLOURS.red, COLOURS.blue, COLOURS.orange, COLOURS.grey];
const CORNERS = [
  { name: "isolated", frameAnchor: "bottom-left", dy: 16 },
  { name: "causal chain", frameAnchor: "bottom-right", dy: 16 },
  { name: "common cause", frameAnchor: "top-left", dy: -18 },
  { name: "full connection", frameAnchor: "top-right", dy: -18 },
] as const;
/** In a longer run, only the first and each stage's last are numbered. */
const MOST_NUMBERED = 8;
/** Points this close share one label. */
const NEAR = 0.07;
const [SIDE, KEY_LINE] = [420, 17];

function pointsOf(lineup: Lineup) {
  const labelOf = shortLabels(lineup);
  const runs = runsIn(lineup).map((run) => run.filter(({ sizes }) => sizes.reasoning && sizes.instruction));
  let count = 0;
  return runs.flatMap((run, index) =>
    run.flatMap((cell, at) => {
      const { reasoning: across, instruction: up } = cell.sizes;
      if (!across || !up) return [];
      const numbered = run.length <= MOST_NUMBERED || at === 0 || cell.stage !== run[at + 1]?.stage;
      const about = { run: index, colour: PALETTE[index % PALETTE.length], label: labelOf(cell) };
      const [[x1, x2], [y1, y2]] = [across.interval, up.interval];
      return { ...about, number: numbered ? ++count : 0, x: across.effect, y: up.effect, x1, x2, y1, y2 };
    }),
  );
}

/** One size against the other: the four structures are the corners, and a run is a path. */
export function sizeMap(lineup: Lineup, margin: number): string | undefined {
  const points = pointsOf(lineup);
  if (points.length === 0) return undefined;
  type Point = (typeof points)[number];
  const distance = (one: Point, other: Point) => Math.hypot(one.x - other.x, one.y - other.y);
  const numbered = points.filter(({ number }) => number > 0);
  const heaps: (Point & { numbers: number[] })[] = [];
  for (const point of numbered) {
    if (!heaps.find((heap) => distance(heap, point) < NEAR)?.numbers.push(point.number))
      heaps.push({ ...point, numbers: [point.number] });
  }
  const moves = points.flatMap((to, index) => {
    const from = points[index - 1];
    return from?.run === to.run ? { ...to, x1: from.x, y1: from.y, far: distance(from, to) > NEAR } : [];
  });
  const move = { x1: "x1", y1: "y1", x2: "x", y2: "y", stroke: "colour", strokeWidth: 1.8 };
  const whisker = { stroke: "colour", strokeOpacity: 0.45, strokeWidth: 1.5 };
  const dashed = { strokeDasharray: "3 3", strokeOpacity: 0.7 };
  const keyHeight = KEY_LINE * Math.ceil(numbered.length / 2);
  const key = numbered.flatMap(({ number, label, colour }, index) => {
    const [dx, dy] = [(index % 2) * 220, 72 + KEY_LINE * Math.floor(index / 2)];
    return [
      Plot.dot([number], { frameAnchor: "bottom-left", dx, dy, fill: colour, r: 4 }),
      Plot.text([`${number}  ${clip(label, 28)}`], {
        frameAnchor: "bottom-left",
        dx: dx + 10,
        dy,
        lineAnchor: "middle",
      }),
    ];
  });
  const scale = { ...SHARE_SCALE, inset: 10 };
  return plotSvg({
    ariaLabel: `Dependence on the instruction against dependence on the reasoning, for ${numbered.map(({ label }) => label).join(", ")}`,
    width: SIZES_WIDTH,
    height: 24 + SIDE + 68 + keyHeight,
    marginTop: 24,
    marginBottom: 68 + keyHeight,
    marginLeft: 66,
    marginRight: SIZES_WIDTH - SIDE - 66,
    color: { type: "identity" },
    x: { ...scale, label: "Dependence on the reasoning", labelOffset: 54, tickSize: 0, tickPadding: 22, grid: true },
    y: { ...scale, label: "Dependence on the instruction", grid: true },
    marks: [
      Plot.frame({ strokeOpacity: 0.35 }),
      Plot.ruleX([margin], dashed),
      Plot.ruleY([margin], dashed),
      CORNERS.map(({ name, ...place }) => Plot.text([name], { ...place, fontWeight: 650 })),
      Plot.ruleY(points, { ...whisker, y: "y", x1: "x1", x2: "x2" }),
      Plot.ruleX(points, { ...whisker, x: "x", y1: "y1", y2: "y2" }),
      Plot.link(
        moves.filter(({ far }) => !far),
        move,
      ),
      Plot.arrow(
        moves.filter(({ far }) => far),
        { ...move, inset: 6, bend: 8, headLength: 10 },
      ),
      Plot.dot(points, { x: "x", y: "y", fill: "colour", r: 4.5 }),
      // Toward the middle, so that a label in a corner stays in the frame.
      heaps.map(({ x, y, numbers }) =>
        Plot.text([numbers.join(", ")], {
          ...{ x, y, fontWeight: 650, fontSize: 13, lineWidth: 8 },
          ...(x > 0.5 ? { dx: -9, textAnchor: "end" } : { dx: 9, textAnchor: "start" }),
          ...(y > 0.5 ? { dy: 16, lineAnchor: "top" } : { dy: -16, lineAnchor: "bottom" }),
        }),
      ),
      key,
    ],
  });
}
