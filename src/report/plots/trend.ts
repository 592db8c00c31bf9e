// Lines along a comparison's axis: the sizes, the effects on accuracy, and the accuracy itself.
import * as Plot from "@observablehq/plot";
import type { CellReport } from "../../analysis/cell-report.js";
import type { ComparedCell, Lineup, Varied } from "../../analysis/compare/series.js";
import { causesIn } from "../../analysis/effects/size.js";
import { ARMS, type Arm, COT, DIRECT } from "../../design/arms.js";
import { ALONG_WIDTH, axisAlong, MOST_NAMED_POINTS, runsIn } from "./along.js";
import { armLabel } from "./captions.js";
import { groupedContrasts } from "./contrasts.js";
import { COLOURS, linesOf, plotSvg, SHARE_SCALE, widthOf, wrapped } from "./svg.js";

interface Line {
  name: string;
  /** Its place among the colours and symbols, which it keeps from one plot to the next. */
  look: number;
  at(cell: ComparedCell): { value: number | null | undefined; interval?: [number, number] };
}

export type ReportOf = (cell: ComparedCell) => CellReport | undefined;

const PALETTE = [COLOURS.blue, COLOURS.green, COLOURS.orange, COLOURS.red, COLOURS.purple, COLOURS.grey];
const SYMBOLS = ["circle", "triangle", "square", "diamond", "cross", "star", "wye"] as const;
const [KEY_LINE, KEY_LEFT] = [16, 12];

const testsEdge = ({ tests }: Pick<Arm, "tests">) => tests === "reasoning" || tests === "instruction";
const EDGE_ARMS = ARMS.filter(testsEdge).map(({ name }) => name);
const lookOf = ({ look }: Line) => ({ fill: PALETTE[look % PALETTE.length], symbol: SYMBOLS[look % SYMBOLS.length] });

/** The key's entries run on like words, from the figure's top left corner. */
function keyOf(lines: Line[]) {
  let [x, y, bottom] = [KEY_LEFT, 0, 0];
  const entries = lines.map((line) => {
    const text = wrapped(line.name, ALONG_WIDTH - 50);
    if (x > KEY_LEFT && x + widthOf(text) + 12 > ALONG_WIDTH) [x, y] = [KEY_LEFT, bottom];
    const entry = { line, text, x, y };
    [x, bottom] = [x + widthOf(text) + 28, Math.max(bottom, y + KEY_LINE * linesOf(text))];
    return entry;
  });
  return { entries, height: bottom };
}

/** Only the cells of one run are joined. A long run has a band in place of each point's interval. */
function linesPlot(lineup: Lineup, by: Varied, all: Line[], y: Plot.ScaleOptions, margin?: number) {
  const lines = all.filter(({ at }) => lineup.cells.some((cell) => typeof at(cell).value === "number"));
  if (lines.length === 0) return undefined;
  const key = keyOf(lines);
  const { labels, placeOf, layout, stages } = axisAlong(lineup, by, 240, key.height);
  const isCurve = lineup.runs.length === 1 && lineup.cells.length > MOST_NAMED_POINTS;
  const marks = lines.map((line, index) => {
    const points = runsIn(lineup).flatMap((run, z) =>
      run.map((cell) => {
        const { value, interval: [y1, y2] = [] } = line.at(cell);
        return { z, x: placeOf(cell), y: value ?? undefined, y1, y2 };
      }),
    );
    // Side by side, so that no interval hides another.
    const at = { x: "x", dx: isCurve ? 0 : Math.min(5, 20 / lines.length) * (index - (lines.length - 1) / 2) };
    const [{ fill, symbol }, ranged] = [lookOf(line), { ...at, y1: "y1", y2: "y2" }];
    return [
      isCurve
        ? Plot.areaY(points, { ...ranged, fill, fillOpacity: 0.16 })
        : Plot.ruleX(
            points.filter(({ y1 }) => y1 !== undefined),
            { ...ranged, stroke: fill, strokeWidth: 1.5 },
          ),
      Plot.line(points, { ...at, y: "y", z: "z", stroke: fill, strokeWidth: 1.8 }),
      Plot.dot(points, { ...at, y: "y", fill, symbol, r: isCurve ? 2.2 : 4 }),
    ];
  });
  const keyMarks = key.entries.map(({ line, text, x, y }) => {
    const [dx, dy] = [x - layout.marginLeft, y + 2 - layout.marginTop];
    return [
      Plot.dot([text], { frameAnchor: "top-left", dx, dy: dy + 5, ...lookOf(line), r: 4 }),
      Plot.text([text], { frameAnchor: "top-left", dx: dx + 10, dy }),
    ];
  });
  return plotSvg({
    ariaLabel: `${y.label}, for ${labels.join(", ")}`,
    ...layout,
    y: { grid: true, labelAnchor: "center", labelArrow: "none", labelOffset: 58, ...y },
    marks: [
      Plot.ruleY([0], { strokeOpacity: 0.5 }),
      Plot.ruleY(margin === undefined ? [] : [margin], { strokeDasharray: "3 3", strokeOpacity: 0.7 }),
      stages,
      marks,
      keyMarks,
    ],
  });
}

export function sizesPlot(lineup: Lineup, by: Varied, margin: number): string | undefined {
  const lines = causesIn(lineup.cells).map(
    (cause): Line => ({
      name: `on the ${cause}`,
      look: ["reasoning", "working", "instruction"].indexOf(cause),
      at: ({ sizes }) => ({ value: sizes[cause]?.effect, interval: sizes[cause]?.interval }),
    }),
  );
  return linesPlot(lineup, by, lines, { ...SHARE_SCALE, label: "Dependence (share of answers changed)" }, margin);
}

export function effectsTrend(lineup: Lineup, by: Varied, reportOf: ReportOf): string | undefined {
  const found = lineup.cells.flatMap((cell) => groupedContrasts(reportOf(cell)?.contrasts ?? {}).filter(testsEdge));
  const lines = [...new Set([...EDGE_ARMS, ...found.map(({ arm }) => arm)])].map(
    (arm, look): Line => ({
      name: armLabel(arm),
      look,
      at(cell) {
        const contrast = reportOf(cell)?.contrasts[arm];
        return { value: contrast?.ate, interval: contrast?.interval };
      },
    }),
  );
  return linesPlot(lineup, by, lines, { nice: true, ticks: 5, tickFormat: "~f", label: "Effect on accuracy" });
}

export function accuracyTrend(lineup: Lineup, by: Varied, reportOf: ReportOf): string | undefined {
  const lines = [COT, DIRECT].map(
    ({ name }, look): Line => ({
      name: armLabel(name),
      look,
      at: (cell) => ({ value: reportOf(cell)?.arms[name]?.accuracy }),
    }),
  );
  return linesPlot(lineup, by, lines, { ...SHARE_SCALE, label: "Accuracy" });
}
