import type { Lineup, Varied } from "../../analysis/compare/series.js";
import type { StrictRule } from "../../analysis/options.js";
import { lineupCaveats, sizesMeaning } from "../documents/comparison-caveats.js";
import { percent } from "../format.js";
import { sizeMap } from "./size-map.js";
import { sizesPlot } from "./sizes.js";
import type { Captioned } from "./standalone.js";

export interface SizeFigure extends Captioned {
  kind: "sizes" | "map";
  /** What its marks mean. */
  reading: string;
}

/** The two figures of a comparison. One with nothing to draw is left out. */
export function sizeFigures(about: string, lineup: Lineup, by: Varied, rule: StrictRule): SizeFigure[] {
  if (lineup.cells.length < 2) return [];
  const joined = lineup.runs.some((run) => run.length > 1);
  const margin = `A dashed line is the margin of ${percent(rule.margin)}: a dependence is shown where its interval lies wholly past it.`;
  const path = by === "shots" ? " Arrows lead to more shots." : " Arrows follow the training.";
  const question = by === "shots" ? "Do demonstrations" : joined ? "Does training" : "Does the model";
  const figures = [
    {
      kind: "sizes" as const,
      title: `${question} change what the answer depends on?`,
      svg: sizesPlot(lineup, by, rule.margin),
      reading: margin,
    },
    {
      kind: "map" as const,
      title: "Where does each stand among the four structures?",
      svg: sizeMap(lineup, rule.margin),
      reading: `${margin}${joined ? path : ""} A point needs both of these sizes.`,
    },
  ];
  const items = lineup.cells.map((cell) => cell.stopped?.core || cell.items);
  const counts = [...new Set([Math.min(...items), Math.max(...items)])].join(" to ");
  const caveats = lineupCaveats(lineup, ["floor", "ceiling"]);
  return figures.flatMap(({ svg, ...figure }) =>
    svg
      ? {
          ...figure,
          svg,
          about: `${about}: ${counts} items each`,
          notes: [`${sizesMeaning(rule)} ${figure.reading}`, ...caveats],
        }
      : [],
  );
}
