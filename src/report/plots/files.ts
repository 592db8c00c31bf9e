import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Comparison } from "../../analysis/compare/compare.js";
import { DocotError, messageOf } from "../../base/errors.js";
import { conditionName } from "../../design/trial.js";
import type { AnalysedRun } from "../page/analysed-run.js";
import { conditionFigures, graphFigure, seriesFigures, structuresFigure } from "./figures.js";
import { seriesOf } from "./series.js";
import { sizeFigures } from "./size-figures.js";
import { type Captioned, standalone } from "./standalone.js";

type Named = [name: string, figures: Captioned[]];

const slug = (text: string) =>
  text
    .toLowerCase()
    .replace(/[^a-z\d.]+/g, "-")
    .slice(0, 160)
    .replace(/^[-.]+|-+$/g, "");

/** Writes each of a run's plots as an SVG file, and gives their paths. */
export function writePlots(run: AnalysedRun, folder: string): string[] {
  const ofSeries = seriesOf(run).map((series): Named => [series.name, seriesFigures(series, run)]);
  const ofCells = run.reports.map(
    (cell): Named => [conditionName(cell), [...graphFigure(cell, run), ...conditionFigures(cell, run)]],
  );
  return writeFiles([["", structuresFigure(run)], ...ofSeries, ...ofCells], folder);
}

export function writeComparisonPlots(comparison: Comparison, folder: string): string[] {
  const plots = comparison.tables.flatMap(({ by, title, series }) =>
    series.map((lineup): Named => {
      const about = `${title}, on ${lineup.task}`;
      return [about, sizeFigures(about, lineup, by, comparison)];
    }),
  );
  return writeFiles(plots, folder);
}

function writeFiles(plots: Named[], folder: string): string[] {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new DocotError(`Cannot make the folder for the plots: ${messageOf(error)}.`, "Give another --plots.");
  }
  const paths = new Set<string>();
  for (const [name, figure] of plots.flatMap(([name, figures]) => figures.map((one) => [name, one] as const))) {
    const kind = [figure.kind, figure.variant].filter(Boolean).join("-");
    const stem = join(folder, [slug(name), kind].filter(Boolean).join("."));
    let path = `${stem}.svg`;
    for (let count = 2; paths.has(path); count++) path = `${stem}-${count}.svg`;
    paths.add(path);
    writeFileSync(path, `${standalone(figure)}\n`);
  }
  return [...paths];
}
