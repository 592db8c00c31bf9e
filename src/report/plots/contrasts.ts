import * as Plot from "@observablehq/plot";
import { ALPHA, type Contrast } from "../../analysis/effects/contrast.js";
import type { Contrasts } from "../../analysis/verdicts/verdict.js";
import { armLabel } from "./captions.js";
import { COLOURS, linesOf, plotSvg, WIDTH, wrapped } from "./svg.js";

export const GROUPS = [
  { tests: "reasoning", title: "Reasoning changed", colour: COLOURS.blue },
  { tests: "instruction", title: "Instruction changed", colour: COLOURS.orange },
  { tests: "source", title: "Other probes", colour: COLOURS.purple },
  { tests: "benefit", title: "Benefit of reasoning", colour: COLOURS.green },
  { tests: "noise", title: "Noise", colour: COLOURS.grey },
] as const;

export type NamedContrast = Contrast & { arm: string; group: (typeof GROUPS)[number] };

/** In the order in which plots and tables show them. */
export const groupedContrasts = (contrasts: Contrasts): NamedContrast[] =>
  GROUPS.flatMap((group) =>
    Object.entries(contrasts).flatMap(([arm, one]) => (one?.tests === group.tests ? [{ ...one, arm, group }] : [])),
  );

/** Where a click on an arm's row leads. */
export type LinkTo = (arm: string) => string;

interface RowsPlot<Row> {
  label: string;
  x: Plot.ScaleOptions & { domain: [number, number] };
  marks(rows: (Row & { y: number; colour: string })[]): Plot.Markish[];
  linkTo?: LinkTo;
}

const [HEADING_HEIGHT, LABEL_SIZE] = [22, 11];
const MARGIN_LEFT = 186;

/** One row for each contrast, under a heading for what it tests. A row says what its arm does, and then its name. */
function rowsPlot<Row extends NamedContrast>(contrasts: Row[], { label, x, marks, linkTo }: RowsPlot<Row>) {
  if (contrasts.length === 0) return undefined;
  let height = 0;
  function middleOfNext(room: number): number {
    height += room;
    return height - room / 2;
  }
  const headings: (NamedContrast["group"] & { y: number })[] = [];
  const rows = contrasts.map((row, index) => {
    const { arm, group } = row;
    if (group !== contrasts[index - 1]?.group) headings.push({ ...group, y: middleOfNext(HEADING_HEIGHT) });
    const text = wrapped(armLabel(arm) === arm ? arm : `${armLabel(arm)} (${arm})`, MARGIN_LEFT - 18, LABEL_SIZE);
    const room = Math.max(22, LABEL_SIZE * linesOf(text) + 8);
    return { ...row, text, y1: height, y2: height + room, y: middleOfNext(room), colour: group.colour };
  });
  const left = { y: "y", frameAnchor: "left", textAnchor: "start" } as const;
  const band = { x1: x.domain[0], x2: x.domain[1], y1: "y1", y2: "y2" };
  return plotSvg({
    ariaLabel: label,
    width: WIDTH,
    height: height + 62,
    marginTop: 18,
    marginBottom: 44,
    marginLeft: MARGIN_LEFT,
    marginRight: 18,
    color: { type: "identity" },
    x: { ticks: 4, grid: true, labelAnchor: "right", labelArrow: "none", labelOffset: 38, ...x },
    y: { domain: [height, 0], axis: null },
    marks: [
      Plot.text(headings, { ...left, dx: -MARGIN_LEFT + 2, text: "title", fill: "colour", fontWeight: 650 }),
      Plot.text(rows, { ...left, dx: -MARGIN_LEFT + 10, text: "text", fontSize: LABEL_SIZE }),
      ...marks(rows),
      linkTo && Plot.rect(rows, { ...band, fill: "currentColor", fillOpacity: 0, href: ({ arm }) => linkTo(arm) }),
    ],
  });
}

type Estimate = { y: number; colour: string; value: number; interval: [number, number]; marked: boolean };

/** A dot on its interval, filled if it is marked. */
export const estimates = (rows: Estimate[]) => [
  Plot.ruleY(rows, {
    y: "y",
    x1: ({ interval }) => interval[0],
    x2: ({ interval }) => interval[1],
    stroke: "colour",
    strokeWidth: 2,
  }),
  Plot.dot(rows, {
    y: "y",
    x: "value",
    r: 4.5,
    stroke: "colour",
    fill: ({ marked, colour }) => (marked ? colour : "white"),
  }),
];

/** The share of answers that each treatment changes, against the noise and the margin. */
export function changesPlot(contrasts: Contrasts, margin: number, linkTo?: LinkTo): string | undefined {
  const measured = groupedContrasts(contrasts).flatMap(({ strict, ...row }) => {
    if (!strict || strict.effect === null) return [];
    const { effect, interval, noise, changed, pairs } = strict;
    return [{ ...row, value: effect, interval, noise, share: changed / pairs, marked: interval[0] > margin }];
  });
  const bar = { x1: 0, y1: ({ y }: { y: number }) => y - 8, y2: ({ y }: { y: number }) => y + 8 };
  return rowsPlot(measured, {
    label: "Changed answers against the noise",
    x: {
      domain: [0, 1],
      ticks: [0, 0.25, 0.5, 0.75, 1],
      tickFormat: ".0%",
      label: "Changed (bar), noise (grey), the excess (dot)",
    },
    linkTo,
    marks: (rows) => [
      Plot.rect(rows, { ...bar, x2: "share", fill: "colour", fillOpacity: 0.22 }),
      Plot.rect(rows, { ...bar, x2: "noise", fill: COLOURS.grey, fillOpacity: 0.75 }),
      Plot.ruleX([0], { strokeOpacity: 0.5 }),
      Plot.ruleX([margin], { strokeDasharray: "3 3", strokeOpacity: 0.7 }),
      Plot.text([margin], { x: (at) => at, frameAnchor: "top", dy: -14, text: () => "margin" }),
      estimates(rows),
    ],
  });
}

/** The forest plot of effects on accuracy. */
export function effectsPlot(contrasts: Contrasts, linkTo?: LinkTo): string | undefined {
  const all = groupedContrasts(contrasts);
  const widest = Math.max(0.1, ...all.flatMap(({ interval }) => interval.map(Math.abs)));
  const reach = Math.ceil(widest * 10) / 10;
  const isTested = all.some(({ p }) => !Number.isNaN(p));
  return rowsPlot(all, {
    label: "Effects on accuracy, with 99% intervals",
    x: {
      domain: [-reach, reach],
      label: `Effect on accuracy${isTested ? ` (filled: p < ${ALPHA})` : ""}`,
      tickFormat: "~f",
    },
    linkTo,
    marks: (rows) => [
      Plot.ruleX([0], { strokeOpacity: 0.5 }),
      estimates(rows.map((row) => ({ ...row, value: row.ate, marked: row.p < ALPHA }))),
    ],
  });
}
