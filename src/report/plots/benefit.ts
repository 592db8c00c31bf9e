import * as Plot from "@observablehq/plot";
import type { CellReport } from "../../analysis/cell-report.js";
import { COT, DIRECT } from "../../design/arms.js";
import { COLOURS, plotSvg, WIDTH } from "./svg.js";

/** Accuracy without reasoning and with it: the paper's Figure 2. */
export function benefitPlot({ arms }: CellReport): string | undefined {
  const [direct, cot] = [arms[DIRECT.name], arms[COT.name]];
  if (!direct?.n || !cot?.n) return undefined;
  const bars = [
    { arm: DIRECT.name, accuracy: direct.accuracy, colour: COLOURS.grey },
    { arm: COT.name, accuracy: cot.accuracy, colour: COLOURS.green },
  ];
  const at = { y: "arm", x: "accuracy" };
  return plotSvg({
    ariaLabel: `Accuracy is ${bars.map(({ arm, accuracy }) => `${accuracy?.toFixed(3)} in ${arm}`).join(" and ")}`,
    width: WIDTH,
    height: 112,
    marginTop: 4,
    marginBottom: 44,
    marginLeft: 52,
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
