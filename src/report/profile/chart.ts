import * as Plot from "@observablehq/plot";
import { isStarred, type Profile, type Row } from "../../tools/profile/result.js";
import { COLOURS, plotSvg } from "../plots/svg.js";
import { figure, labelLines } from "./tables.js";
import { headingLines } from "./text.js";

const MARGIN = { top: 118, right: 20, bottom: 44, left: 210 };
const ROW_HEIGHT = 48;
const BAR_HEIGHT = 15;
const PHASES = [
  { phase: "cold", fill: COLOURS.grey, dy: -BAR_HEIGHT / 2 - 1 },
  { phase: "warm", fill: COLOURS.blue, dy: BAR_HEIGHT / 2 + 1 },
] as const;

function remarkOn({ status, addsNoise, full, changed }: Row, best: boolean): string {
  const remarks = [
    best && "best",
    status !== "ok" && status,
    full === false && "batch not full",
    addsNoise && "adds noise",
    changed?.answers && `${changed.answers} of ${changed.of} answers changed`,
  ];
  return remarks.filter(Boolean).join(", ");
}

function phaseMarks(rows: Row[], { phase, fill, dy }: (typeof PHASES)[number]): Plot.Markish[] {
  const bars = rows.flatMap((row, y) => {
    const spread = row[phase]?.trialsPerSecond;
    const best = phase === "warm" && isStarred(row, rows);
    const remark = phase === "warm" ? remarkOn(row, best) : "";
    const text = [spread && `${figure(spread.median)} (n = ${spread.n})`, remark].filter(Boolean).join("  ·  ");
    return text ? { median: 0, min: 0, max: 0, ...spread, y, text, best } : [];
  });
  const label = { y: "y", x: "max", text: "text", dx: 6, dy, textAnchor: "start" } as const;
  return [
    Plot.ruleY(bars, { y: "y", x1: 0, x2: "median", stroke: fill, strokeWidth: BAR_HEIGHT, dy }),
    Plot.ruleY(bars, { y: "y", x1: "min", x2: "max", stroke: "black", strokeWidth: 1.5, dy }),
    Plot.text(bars, { ...label, filter: (bar) => !bar.best }),
    Plot.text(bars, { ...label, filter: "best", fontWeight: 700 }),
  ];
}

/** Each setting's trials a second, cold and warm, with the range of its runs. */
export function profileChart(profile: Profile): string {
  const { rows } = profile;
  const fastest = Math.max(
    ...rows.flatMap(({ cold, warm }) => [cold, warm].map((it) => it?.trialsPerSecond?.max ?? 0)),
  );
  const phases = PHASES.filter(({ phase }) => phase === "warm" || rows.some((row) => row.cold));
  const above = (text: string, dx: number, dy: number, more: Plot.TextOptions = {}) =>
    Plot.text([text], { frameAnchor: "top-left", dx: dx + 12 - MARGIN.left, dy: dy + 10 - MARGIN.top, ...more });
  return plotSvg({
    width: 900,
    height: MARGIN.top + ROW_HEIGHT * rows.length + MARGIN.bottom,
    marginTop: MARGIN.top,
    marginRight: MARGIN.right,
    marginBottom: MARGIN.bottom,
    marginLeft: MARGIN.left,
    style: { background: "white", color: "black" },
    // The room on the right is for the remarks.
    x: {
      domain: [0, 2.1 * (fastest || 1)],
      label: "trials per second",
      labelAnchor: "center",
      labelArrow: false,
      labelOffset: 36,
    },
    y: {
      type: "point",
      domain: [...rows.keys()],
      padding: 0.5,
      label: null,
      tickSize: 0,
      tickFormat: (index: number) => labelLines(rows[index]?.label ?? ""),
    },
    marks: [
      ...headingLines(profile).map((line, index) => above(line, 0, 18 * index, { fontWeight: index ? 400 : 700 })),
      ...phases.map(({ phase, fill }, index) => above(`■ ${phase}`, MARGIN.left - 12 + 60 * index, 88, { fill })),
      above("median, with a line from the slowest run to the fastest", MARGIN.left + 60 * phases.length, 88),
      ...PHASES.flatMap((phase) => phaseMarks(rows, phase)),
      Plot.ruleX([0]),
    ],
  });
}
