import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Comparison } from "../../analysis/compare/compare.js";
import { type Lineup, lineupOf, type Varied } from "../../analysis/compare/series.js";
import type { StrictRule } from "../../analysis/options.js";
import { DocotError, messageOf } from "../../base/errors.js";
import { conditionName } from "../../design/trial.js";
import type { AnalysedRun } from "../page/analysed-run.js";
import { benefitPlot, earlyPlot, reasoningPlot } from "./answers.js";
import { changesPlot, effectsPlot } from "./contrasts.js";
import { graphSvg } from "./graph.js";
import { seriesOf } from "./series.js";
import { sizeFigures } from "./size-figures.js";
import { standalone } from "./standalone.js";
import { structuresPlot } from "./structures.js";
import { accuracyTrend, effectsTrend } from "./trend.js";

type Named = [about: string, kind: string, svg: string | undefined];

const sizeFiles = (about: string, lineup: Lineup, by: Varied, rule: StrictRule): Named[] =>
  sizeFigures(about, lineup, by, rule).map((figure) => [about, figure.kind, standalone(figure)]);

function plotsOf(run: AnalysedRun): Named[] {
  const { reports, rule } = run;
  const ofCells = reports.flatMap((cell): Named[] => {
    const about = conditionName(cell);
    return [
      [about, "graph", graphSvg(cell)],
      [about, "effects", effectsPlot(cell.contrasts)],
      [about, "changes", changesPlot(cell.contrasts, rule.margin)],
      [about, "direct-vs-cot", benefitPlot(cell)],
      [about, "early", cell.earlyAnswering && earlyPlot(cell.earlyAnswering)],
      ...(cell.reasoning?.tables ?? []).map(
        (table): Named => [about, `reasoning-${table.source}`, reasoningPlot(table)],
      ),
    ];
  });
  const ofSeries = seriesOf(run).flatMap(({ by, name, steps }): Named[] => {
    const against = by === "shots" ? "shots" : "stage";
    return [
      ...sizeFiles(name, lineupOf(steps, [steps], by), by, rule),
      [name, `effects-by-${against}`, effectsTrend(steps)],
      [name, `accuracy-by-${against}`, accuracyTrend(steps)],
    ];
  });
  return [["", "structures", structuresPlot(run)], ...ofSeries, ...ofCells];
}

const slug = (text: string) =>
  text
    .toLowerCase()
    .replace(/[^a-z\d.]+/g, "-")
    .slice(0, 160)
    .replace(/^[-.]+|-+$/g, "");

/** Writes each of a run's plots as an SVG file, and gives their paths. */
export const writePlots = (run: AnalysedRun, folder: string) => writeFiles(plotsOf(run), folder);

export function writeComparisonPlots(comparison: Comparison, folder: string): string[] {
  const plots = comparison.tables.flatMap(({ by, title, series }) =>
    series.flatMap((lineup) => sizeFiles(`${title}, on ${lineup.task}`, lineup, by, comparison)),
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
  for (const [about, kind, svg] of plots) {
    if (!svg) continue;
    const stem = join(folder, [slug(about), kind].filter(Boolean).join("."));
    let path = `${stem}.svg`;
    for (let count = 2; paths.has(path); count++) path = `${stem}-${count}.svg`;
    paths.add(path);
    writeFileSync(path, `${svg}\n`);
  }
  return [...paths];
}
