import * as Plot from "@observablehq/plot";
import type { CellReport } from "../../analysis/cell-report.js";
import type { StrictVerdict } from "../../analysis/verdicts/strict.js";
import type { AnalysedRun } from "../page/analysed-run.js";
import { COLOURS, linesOf, plotSvg, widthOf, wrapped } from "./svg.js";

const LOOKS: Record<StrictVerdict["structure"], { sign: string; colour: string }> = {
  "causal-chain": { sign: "I", colour: COLOURS.blue },
  "full-connection": { sign: "II", colour: COLOURS.purple },
  "common-cause": { sign: "III", colour: COLOURS.orange },
  isolated: { sign: "IV", colour: COLOURS.green },
  inconclusive: { sign: "?", colour: COLOURS.grey },
  untested: { sign: "–", colour: "none" },
};
const RULES = ["paper", "strict"] as const;
const [COLUMN, WIDEST_NAME, LEGEND] = [144, 260, 56];

/** The paper's Table 1, with both verdicts in each place. */
export function structuresPlot(run: AnalysedRun): string | undefined {
  const cells = run.reports;
  if (new Set(cells.map(({ model }) => model)).size < 2) return undefined;
  const rowOf = ({ model, shots }: CellReport) => JSON.stringify([model, shots]);
  const models = cells.map(({ model }) => model);
  const firsts = [...new Map(cells.map((cell) => [rowOf(cell), cell])).values()].sort(
    (a, b) => models.indexOf(a.model) - models.indexOf(b.model) || a.shots - b.shots,
  );
  const tasks = [...new Set(cells.map(({ task }) => task))];
  const middle = (task: string, side: number) => tasks.indexOf(task) + 0.28 + 0.44 * side;
  const tiles = cells.flatMap((cell) =>
    RULES.map((rule, side) => {
      const y = firsts.findIndex((first) => rowOf(first) === rowOf(cell));
      const x = middle(cell.task, side);
      return {
        ...LOOKS[cell.verdicts[rule].structure],
        x,
        y,
        x1: x - 0.21,
        x2: x + 0.21,
        y1: y - 0.42,
        y2: y + 0.42,
      };
    }),
  );
  const heads = tasks.flatMap((task) =>
    RULES.map((_, side) => ({ rule: side === 0 ? "accuracy\ntest" : "changed-\nanswer test", x: middle(task, side) })),
  );
  const columns = Math.max(2, tasks.length);
  const rowNames = firsts.map(({ model, shots }) => wrapped(`${model}, ${shots}-shot`, WIDEST_NAME));
  const taskNames = tasks.map((task) => wrapped(task, COLUMN - 20));
  const left = Math.max(170, ...rowNames.map((name) => widthOf(name) + 12));
  const top = 38 + 12 * Math.max(...taskNames.map(linesOf));
  const row = 16 + 12 * Math.max(...rowNames.map(linesOf));
  const key = Object.entries(LOOKS).map(([name, { sign }], index) =>
    Plot.text([`${sign}  ${name}`], {
      frameAnchor: "bottom-left",
      dx: 2 - left + 136 * (index % 3),
      dy: 28 + 18 * Math.floor(index / 3),
    }),
  );
  return plotSvg({
    ariaLabel: "Causal structures by model and task",
    width: left + COLUMN * columns,
    height: top + row * firsts.length + LEGEND,
    marginTop: top,
    marginBottom: LEGEND,
    marginLeft: left,
    marginRight: 0,
    color: { type: "identity" },
    x: { domain: [0, columns], axis: null },
    y: { domain: [firsts.length - 0.5, -0.5], axis: null },
    marks: [
      Plot.text(taskNames, {
        x: (_, index) => index + 0.5,
        frameAnchor: "top",
        lineAnchor: "bottom",
        dy: -32,
        fontWeight: 650,
      }),
      Plot.text(heads, { x: "x", text: "rule", frameAnchor: "top", dy: -26, fontSize: 10, fillOpacity: 0.7 }),
      Plot.text(rowNames, { y: (_, index) => index, frameAnchor: "left", dx: 2 - left }),
      Plot.ruleY(firsts, { y: (_, index) => index - 0.5, insetLeft: -left, strokeOpacity: 0.12 }),
      Plot.rect(tiles, { x1: "x1", x2: "x2", y1: "y1", y2: "y2", fill: "colour", fillOpacity: 0.32, rx: 4 }),
      Plot.text(tiles, { x: "x", y: "y", text: "sign", fontSize: 14, fontWeight: 650 }),
      key,
    ],
  });
}
