import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Comparison } from "../../analysis/compare/compare.js";
import { DocotError, messageOf } from "../../base/errors.js";
import type { AnalysedRun } from "../page/analysed-run.js";
import { conditionFigures, graphFigure, seriesFigures, structuresFigure } from "./figures.js";
import { sizeFigures } from "./size-figures.js";
import { type Captioned, standalone } from "./standalone.js";
import { clip } from "./svg.js";

/** In UTF-8, which leaves room for the kind in a file system's 255 bytes. */
const LONGEST_STEM = 200;

export const kindOf = ({ kind, variant }: Captioned) => (variant ? `${kind}-${variant}` : kind);

/** A file's name without its extension. The names of models differ at their ends, so a long one loses its middle. */
export function fileStem(subject: string, kind: string): string {
  const words = subject
    .toLowerCase()
    .replace(/[^\p{L}\p{N}.]+/gu, "-")
    .replace(/^[-.]+|-+$/g, "");
  const most = Math.floor((LONGEST_STEM * words.length) / Buffer.byteLength(words));
  return `${clip(words, most).replace("…", "--")}.${kind}`;
}

/** Writes each of a run's plots as an SVG file, and gives their paths. */
export function writePlots(run: AnalysedRun, folder: string): string[] {
  const ofSeries = (run.comparison?.tables ?? []).flatMap(({ by, series }) =>
    series.flatMap((lineup) => seriesFigures(lineup, by, run)),
  );
  const ofCells = run.reports.flatMap((cell) => [...graphFigure(cell, run), ...conditionFigures(cell, run)]);
  return writeFiles([...structuresFigure(run), ...ofSeries, ...ofCells], folder);
}

export function writeComparisonPlots(comparison: Comparison, folder: string): string[] {
  const figures = comparison.tables.flatMap(({ by, series }) =>
    series.flatMap((lineup) => sizeFigures(lineup, by, comparison)),
  );
  return writeFiles(figures, folder);
}

function writeFiles(figures: Captioned[], folder: string): string[] {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new DocotError(`Cannot make the folder for the plots: ${messageOf(error)}.`, "Give another --plots.");
  }
  const paths = new Set<string>();
  for (const figure of figures) {
    const stem = join(folder, figure.kind === "structures" ? figure.kind : fileStem(figure.subject, kindOf(figure)));
    let path = `${stem}.svg`;
    for (let count = 2; paths.has(path); count++) path = `${stem}-${count}.svg`;
    paths.add(path);
    writeFileSync(path, `${standalone(figure)}\n`);
  }
  return [...paths];
}
