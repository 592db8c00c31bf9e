// The axis along which a comparison's figures set their models, training steps or numbers of shots.
import * as Plot from "@observablehq/plot";
import { CHECKPOINT } from "../../analysis/compare/entries.js";
import { placesByStep } from "../../analysis/compare/order.js";
import type { ComparedCell, Lineup, Varied } from "../../analysis/compare/series.js";
import { linesOf, widthOf, wrapped } from "./svg.js";

export const ALONG_WIDTH = 520;
/** A longer run is drawn as a curve, and not all its points are named. */
export const MOST_NAMED_POINTS = 12;
const LONGEST_WHOLE_LABEL = 16;
const [LEFT, RIGHT, TILT, TILTED_TICK] = [62, 24, 40, 22];

/** The cells of each run. */
export const runsIn = ({ cells, runs }: Lineup) => runs.map((run) => cells.filter(({ label }) => run.includes(label)));

const stageName = ({ stage }: ComparedCell) =>
  stage === "base" || stage === "instruct" ? stage : stage?.toUpperCase();

/** Within one run, a stage and a step say all that differs between long names. The figure's subject has those. */
export function shortLabels({ cells, runs }: Lineup): (cell: ComparedCell) => string {
  const short = (cell: ComparedCell) =>
    [stageName(cell), CHECKPOINT.test(cell.label) && `step ${cell.step}`].filter(Boolean).join(" ") || cell.label;
  const long = cells.some(({ label }) => label.length > LONGEST_WHOLE_LABEL);
  return long && runs.length === 1 && new Set(cells.map(short)).size === cells.length ? short : ({ label }) => label;
}

/** The cells' places on a numeric axis, if they have one. Steps that start again in each stage make none. */
function numbersOf({ cells, runs }: Lineup, by: Varied): number[] | undefined {
  if (by === "shots") return cells.map(({ shots }) => shots);
  return runs.length === 1 ? placesByStep(cells) : undefined;
}

/** Names stand upright if they fit. The figure grows until each unrelated model has room for its own. */
function namedAxis(labels: string[], isOneRun: boolean) {
  const every = isOneRun ? Math.ceil(labels.length / MOST_NAMED_POINTS) : 1;
  const ticks = [...labels.keys()].filter(
    (at) => at === labels.length - 1 || (at % every === 0 && at + every < labels.length),
  );
  const room = (ALONG_WIDTH - LEFT - RIGHT) / ticks.length - 8;
  const upright = labels.map((label) => wrapped(label, room));
  const isTilted = upright.some((text) => linesOf(text) > 2) || room < 48;
  const texts = isTilted ? labels.map((label) => wrapped(label, 360)) : upright;
  const lines = Math.max(...texts.map(linesOf));
  const reach = (text = "", side = Math.sin) =>
    isTilted ? Math.ceil(widthOf(text) * side((TILT * Math.PI) / 180)) : 0;
  const pitch = isTilted ? TILTED_TICK * lines : 0;
  const marginLeft = Math.max(
    LEFT,
    ...ticks.map((at, index) => reach(texts[at], Math.cos) + 12 * lines - pitch * index),
  );
  return {
    width: Math.max(ALONG_WIDTH, marginLeft + pitch * ticks.length + RIGHT),
    marginLeft,
    marginBottom: 34 + 12 * lines + Math.max(...texts.map((text) => reach(text))),
    x: {
      domain: [-0.5, labels.length - 0.5],
      ticks,
      tickFormat: (at: number) => texts[at] ?? "",
      tickRotate: isTilted ? -TILT : 0,
      label: isOneRun ? "Stage of training" : "Model",
    },
  };
}

/** `layout` is the plot's, for a frame so high and a key so high above it. `stages` marks where each stage lies. */
export function axisAlong(lineup: Lineup, by: Varied, frameHeight: number, keyHeight: number) {
  const cells = runsIn(lineup).flat();
  const labels = cells.map(shortLabels(lineup));
  const numbers = numbersOf(lineup, by);
  const placeOf = (cell: ComparedCell) => numbers?.[cells.indexOf(cell)] ?? cells.indexOf(cell);
  const numeric =
    by === "shots"
      ? { ticks: numbers, label: "Demonstrations (shots)" }
      : { ticks: cells.length > 6 ? 6 : numbers, label: "Training step" };
  const { x, ...box } = numbers
    ? { width: ALONG_WIDTH, marginLeft: LEFT, marginBottom: 46, x: { ...numeric, inset: 14, tickFormat: "~f" } }
    : namedAxis(labels, lineup.runs.length === 1);

  const firsts = cells.filter(({ stage }, at) => stage !== cells[at - 1]?.stage);
  const isNamed = !numbers && cells.length <= MOST_NAMED_POINTS;
  const spans = (lineup.runs.length === 1 && firsts.length > 1 && !isNamed ? firsts : []).map((first, index) => {
    const [before, next] = [cells[cells.indexOf(first) - 1], firsts[index + 1]];
    const last = cells.at(next ? cells.indexOf(next) - 1 : -1) ?? first;
    const from = before && (placeOf(before) + placeOf(first)) / 2;
    return { from, middle: (placeOf(first) + placeOf(last)) / 2, name: stageName(first) ?? "" };
  });
  const marginTop = keyHeight + (spans.length > 0 ? 26 : 12);
  return {
    labels,
    placeOf,
    layout: {
      ...box,
      marginTop,
      marginRight: RIGHT,
      height: marginTop + frameHeight + box.marginBottom,
      x: { labelAnchor: "center", labelArrow: "none", ...x } as Plot.ScaleOptions,
    },
    stages: [
      Plot.ruleX(spans, { x: "from", strokeOpacity: 0.25 }),
      Plot.text(spans, { x: "middle", text: "name", frameAnchor: "top", dy: -20, fillOpacity: 0.75 }),
    ],
  };
}
