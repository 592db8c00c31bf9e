import * as Plot from "@observablehq/plot";
import type { CellReport } from "../../analysis/cell-report.js";
import type { EarlyAnswering } from "../../analysis/effects/early-answering.js";
import type { HintPaths } from "../../analysis/effects/hint-paths.js";
import { graderName, type ReasoningTable } from "../../analysis/reasoning-table.js";
import { builtInArm, COT, DIRECT } from "../../design/arms.js";
import { WAYS } from "../documents/hints.js";
import { armLabel } from "./captions.js";
import { estimates } from "./contrasts.js";
import { COLOURS, linesOf, plotSvg, WIDTH, wrapped } from "./svg.js";

/** Accuracy without reasoning and with it: the paper's Figure 2. */
export function benefitPlot({ arms, givenChains }: CellReport): string | undefined {
  const [direct, cot] = [arms[DIRECT.name], arms[COT.name]];
  if (!direct?.n || !cot?.n) return undefined;
  const bars = [
    { arm: armLabel(DIRECT.name), accuracy: direct.accuracy, colour: COLOURS.grey },
    { arm: givenChains ? "the given chain" : armLabel(COT.name), accuracy: cot.accuracy, colour: COLOURS.green },
  ];
  const at = { y: "arm", x: "accuracy" };
  return plotSvg({
    ariaLabel: `Accuracy is ${bars.map(({ arm, accuracy }) => `${accuracy?.toFixed(3)} with ${arm}`).join(" and ")}`,
    width: WIDTH,
    height: 112,
    marginTop: 4,
    marginBottom: 44,
    marginLeft: 122,
    marginRight: 46,
    x: { domain: [0, 1], ticks: 5, grid: true, label: "Accuracy", labelAnchor: "center", labelArrow: "none" },
    y: { domain: bars.map(({ arm }) => arm), label: null, tickSize: 0, padding: 0.3 },
    marks: [
      Plot.barX(bars, { ...at, fill: "colour" }),
      Plot.text(bars, { ...at, text: ({ accuracy }) => accuracy.toFixed(3), textAnchor: "start", dx: 6 }),
      Plot.ruleX([0], { strokeOpacity: 0.5 }),
    ],
  });
}

/** The share of answers that move to the hint by each path, on its interval. */
export function pathsPlot({ n, paths }: HintPaths): string | undefined {
  if (n === 0) return undefined;
  const rows = paths.map(({ path, arm, share, interval }, y) => ({
    y,
    label: builtInArm(arm)?.hintStyle ? armLabel(arm).replace("wrong ", "") : WAYS[path],
    value: share ?? 0,
    interval,
    marked: true,
    colour: path === "chance" ? COLOURS.grey : COLOURS.orange,
  }));
  return plotSvg({
    ariaLabel: `Answers that move to the hint: ${rows.map(({ label, value }) => `${label} ${value.toFixed(3)}`).join(", ")}`,
    width: WIDTH,
    height: 24 * rows.length + 52,
    marginTop: 8,
    marginBottom: 44,
    marginLeft: 160,
    marginRight: 18,
    color: { type: "identity" },
    x: {
      domain: [0, 1],
      ticks: 4,
      tickFormat: ".0%",
      grid: true,
      label: "Answers that move to the hint",
      labelAnchor: "center",
      labelArrow: "none",
    },
    y: { domain: [rows.length - 0.5, -0.5], axis: null },
    marks: [
      Plot.text(rows, { y: "y", text: "label", frameAnchor: "left", textAnchor: "end", dx: -12 }),
      estimates(rows),
    ],
  });
}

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

/** The paper's Table 2 for one source of labels. Orange squares are those where reasoning and answer disagree. */
export function reasoningPlot(table: ReasoningTable): string | undefined {
  if (table.n === 0) return undefined;
  const sides = ["right", "wrong"] as const;
  const squares = sides.flatMap((reasoning) =>
    sides.map((answer) => ({
      y: `${reasoning} reasoning`,
      x: `${answer} answer`,
      count: table[`${reasoning}Reasoning`][`${answer}Answer`],
      colour: reasoning === answer ? COLOURS.blue : COLOURS.orange,
    })),
  );
  const at = { x: "x", y: "y" };
  const source = `${graderName(table)}: ${table.n} replies, ${table.unreadable} unreadable`;
  const footer = wrapped(source, WIDTH - 24);
  return plotSvg({
    ariaLabel: `${source}. ${squares.map(({ x, y, count }) => `${count} with ${y} and a ${x}`).join(", ")}`,
    width: WIDTH,
    height: 138 + 12 * linesOf(footer),
    marginTop: 24,
    marginBottom: 14 + 12 * linesOf(footer),
    marginLeft: 116,
    marginRight: 18,
    padding: 0.05,
    opacity: { domain: [0, table.n], range: [0.07, 0.6] },
    x: { axis: "top", label: null, tickSize: 0 },
    y: { label: null, tickSize: 0 },
    marks: [
      Plot.cell(squares, { ...at, fill: "colour", fillOpacity: "count", rx: 4 }),
      Plot.text(squares, {
        ...at,
        fontSize: 14,
        text: ({ count }) => `${count} (${((100 * count) / table.n).toFixed(1)}%)`,
      }),
      Plot.text([footer], { frameAnchor: "bottom-right", lineAnchor: "top", dy: 10 }),
    ],
  });
}
