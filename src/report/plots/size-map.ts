import * as Plot from "@observablehq/plot";
import type { Lineup } from "../../analysis/compare/series.js";
import { ALONG_WIDTH, MOST_NAMED_POINTS, runsIn, shortLabels } from "./along.js";
import { placeLabels, pointsAlong, type Spot } from "./labels.js";
import { COLOURS, FONT_SIZE, linesOf, plotSvg, SHARE_SCALE, wrapped } from "./svg.js";

const PALETTE = [COLOURS.purple, COLOURS.green, COLOURS.red, COLOURS.blue, COLOURS.orange, COLOURS.grey];
const CORNERS = [
  { name: "isolated", frameAnchor: "bottom-left", dy: 16 },
  { name: "causal chain", frameAnchor: "bottom-right", dy: 16 },
  { name: "common cause", frameAnchor: "top-left", dy: -18 },
  { name: "full connection", frameAnchor: "top-right", dy: -18 },
] as const;
/** In pixels: the frame, and the room inside it that the scales leave. */
const [SIDE, INSET] = [420, 10];
const SPAN = SIDE - 2 * INSET;
/** Dots this close cannot be told apart, and share a label. */
const SAME_SPOT = 5;
/** A long run gets a label whenever it has come so far from all its others. */
const NEW_GROUND = 110;
const SHORTEST_ARROW = 28;
const [LABEL_WIDTH, KEY_LINE] = [170, 14];

const distance = (one: Spot, other: Spot) => Math.hypot(one.x - other.x, one.y - other.y);

/** In pixels from the origin. A long run names its ends, each stage's last, and some points on the way. */
function pointsOf(lineup: Lineup) {
  const labelOf = shortLabels(lineup);
  return runsIn(lineup).flatMap((cells, run) => {
    const points = cells.flatMap((cell) => {
      const { reasoning: across, instruction: up } = cell.sizes;
      if (!across || !up) return [];
      const [x, x1, x2, y, y1, y2] = [across, up]
        .flatMap(({ effect, interval }) => [effect, ...interval])
        .map((share) => SPAN * share);
      const about = { run, colour: PALETTE[run % PALETTE.length], label: labelOf(cell), stage: cell.stage };
      return { ...about, x: x as number, y: y as number, x1, x2, y1, y2 };
    });
    const isLong = points.length > MOST_NAMED_POINTS / 2;
    const named = points.filter(({ stage }, at) => !isLong || at === 0 || stage !== points[at + 1]?.stage);
    for (const point of points) if (named.every((other) => distance(point, other) > NEW_GROUND)) named.push(point);
    return points.map((point) => ({ ...point, isLong, isNamed: named.includes(point) }));
  });
}

/** One size against the other: the four structures are the corners, and a run is a path. */
export function sizeMap(lineup: Lineup, margin: number): string | undefined {
  const points = pointsOf(lineup);
  if (points.length === 0) return undefined;
  const named = points.filter(({ isNamed }) => isNamed);
  // Many names would cover the map, so they go into a key.
  const key =
    named.length > MOST_NAMED_POINTS ? named.map(({ label }, at) => wrapped(`${at + 1}: ${label}`, SIDE)) : [];
  const heaps: (Spot & { names: string[] })[] = [];
  for (const [at, { x, y, label }] of named.entries()) {
    const name = key.length > 0 ? String(at + 1) : label;
    if (!heaps.find((heap) => distance(heap, { x, y }) < SAME_SPOT)?.names.push(name))
      heaps.push({ x, y, names: [name] });
  }
  const moves = points.flatMap((to, at) => {
    const from = points[at - 1];
    if (from?.run !== to.run) return [];
    return { ...to, x1: from.x, y1: from.y, hasHead: !to.isLong && distance(from, to) > SHORTEST_ARROW };
  });
  const dashedAt = margin * SPAN;
  const path = [
    ...moves.flatMap(({ x1, y1, ...to }) => pointsAlong({ x: x1, y: y1 }, to)),
    ...pointsAlong({ x: dashedAt, y: 0 }, { x: dashedAt, y: SPAN }),
    ...pointsAlong({ x: 0, y: dashedAt }, { x: SPAN, y: dashedAt }),
  ];
  const labels = placeLabels(
    heaps.map(({ names, ...spot }) => ({ ...spot, text: wrapped(names.join(", "), LABEL_WIDTH) })),
    { dots: named, path: [...points, ...path], side: SPAN },
  );

  const keyHeight = key.length > 0 ? KEY_LINE * linesOf(key.join("\n")) + 8 : 0;
  const move = { x1: "x1", y1: "y1", x2: "x", y2: "y", stroke: "colour" };
  const whisker = { stroke: "colour", strokeOpacity: 0.35, strokeWidth: 1.5 };
  const dashed = { strokeDasharray: "3 3", strokeOpacity: 0.7 };
  const scale = {
    ...SHARE_SCALE,
    domain: [0, SPAN],
    ticks: SHARE_SCALE.ticks.map((share) => share * SPAN),
    tickFormat: (at: number) => `${(100 * at) / SPAN}%`,
    inset: INSET,
    grid: true,
  };
  return plotSvg({
    ariaLabel: `Dependence on the instruction against dependence on the reasoning, for ${named.map(({ label }) => label).join(", ")}`,
    width: ALONG_WIDTH,
    height: 24 + SIDE + 60 + keyHeight,
    marginTop: 24,
    marginBottom: 60 + keyHeight,
    marginLeft: 66,
    marginRight: ALONG_WIDTH - SIDE - 66,
    color: { type: "identity" },
    r: { type: "identity" },
    x: { ...scale, label: "Dependence on the reasoning", labelOffset: 54, tickSize: 0, tickPadding: 22 },
    y: { ...scale, label: "Dependence on the instruction" },
    marks: [
      Plot.frame({ strokeOpacity: 0.35 }),
      Plot.ruleX([dashedAt], dashed),
      Plot.ruleY([dashedAt], dashed),
      CORNERS.map(({ name, ...place }) => Plot.text([name], { ...place, fontWeight: 650 })),
      Plot.ruleY(named, { ...whisker, y: "y", x1: "x1", x2: "x2" }),
      Plot.ruleX(named, { ...whisker, x: "x", y1: "y1", y2: "y2" }),
      Plot.link(
        moves.filter(({ hasHead }) => !hasHead),
        { ...move, strokeWidth: 1.2, strokeOpacity: 0.6 },
      ),
      Plot.arrow(
        moves.filter(({ hasHead }) => hasHead),
        { ...move, strokeWidth: 1.8, inset: 7, bend: 5, headLength: 10 },
      ),
      Plot.dot(
        points.filter(({ isNamed }) => !isNamed),
        { x: "x", y: "y", fill: "colour", fillOpacity: 0.6, r: 2.2 },
      ),
      Plot.link(labels, {
        x1: "x",
        y1: "y",
        x2: ({ edge }) => edge.x,
        y2: ({ edge }) => edge.y,
        strokeWidth: 0.8,
        ariaDescription: "leaders",
      }),
      Plot.dot(named, { x: "x", y: "y", fill: "colour", stroke: "currentColor", strokeWidth: 0.8, r: 4.5 }),
      Plot.text(labels, {
        x: ({ middle }) => middle.x,
        y: ({ middle }) => middle.y,
        text: "text",
        ariaDescription: "labels",
      }),
      Plot.text([key.join("\n")], {
        frameAnchor: "bottom-left",
        dy: 68,
        lineAnchor: "top",
        lineHeight: KEY_LINE / FONT_SIZE,
      }),
    ],
  });
}
