// A run's headline results as flat rows, for data frames and dashboards.
import { join } from "node:path";
import { DocotError, messageOf } from "../base/errors.js";
import { replaceFile } from "../base/json-file.js";
import { confirmLock } from "../base/lock.js";
import { COT } from "../design/arms.js";
import type { Manifest } from "../store/manifest.js";
import { METRICS_FILE } from "../store/manifest-file.js";
import { type CellReport, isFinished } from "./cell-report.js";
import { placeInTraining } from "./compare/entries.js";
import { CAUSES } from "./effects/size.js";
import type { StrictRule } from "./options.js";
import { EDGES } from "./verdicts/verdict.js";

type Flat = Record<string, string | number | null>;

/** The sizes with their bounds, the accuracy and the verdicts. */
export function flatResults(
  { sizes, verdicts }: Pick<CellReport, "sizes" | "verdicts">,
  accuracy: number | null,
): Flat {
  const ofSizes = CAUSES.flatMap((cause) => [
    [cause, sizes[cause]?.effect ?? null],
    [`${cause}_low`, sizes[cause]?.interval[0] ?? null],
    [`${cause}_high`, sizes[cause]?.interval[1] ?? null],
    [`${cause}_arm`, sizes[cause]?.arm ?? null],
  ]);
  const ofVerdicts = (["strict", "paper"] as const).flatMap((rule) =>
    [...EDGES, "structure" as const].map((part) => [`${rule}_${part}`, verdicts[rule][part]]),
  );
  return Object.fromEntries([...ofSizes, ["accuracy", accuracy], ...ofVerdicts]);
}

export type Metrics = Flat & { model: string; series: string | null; step: number | null; task: string; shots: number };

/** One row for each finished cell. */
export function metricsOf(manifest: Manifest, cells: CellReport[], { margin, alpha }: StrictRule): Metrics[] {
  return cells.filter(isFinished).map((cell) => {
    const { model, task, shots, items, arms, warnings } = cell;
    const series = manifest.models.find(({ name }) => name === model)?.series ?? null;
    return {
      ...{ model, series, ...placeInTraining(manifest, model), task, shots, items },
      ...flatResults(cell, arms[COT.name]?.accuracy ?? null),
      ...{ warnings: warnings.map(({ code }) => code).join(" "), margin, alpha },
    };
  });
}

/** The caller holds the folder's lock. */
export function writeMetrics(folder: string, rows: Metrics[]): void {
  const file = join(folder, METRICS_FILE);
  confirmLock(folder);
  try {
    replaceFile(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(""), `${file}.part`);
  } catch (error) {
    throw new DocotError(`Cannot write ${file}: ${messageOf(error)}.`, "Make room, and run the same command again.");
  }
}
