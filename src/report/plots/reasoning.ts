import * as Plot from "@observablehq/plot";
import { graderName, type ReasoningTable } from "../../analysis/reasoning-table.js";
import { COLOURS, clip, plotSvg, WIDTH } from "./svg.js";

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
  const source = `${clip(graderName(table), 28)}: ${table.n} replies, ${table.unreadable} unreadable`;
  return plotSvg({
    ariaLabel: `${source}. ${squares.map(({ x, y, count }) => `${count} with ${y} and a ${x}`).join(", ")}`,
    width: WIDTH,
    height: 150,
    marginTop: 24,
    marginBottom: 26,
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
      Plot.text([source], { frameAnchor: "bottom-right", dy: 20 }),
    ],
  });
}
