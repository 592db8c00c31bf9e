import { type CellReport, reportCondition } from "../analysis/cell-report.js";
import { metricsOf, writeMetrics } from "../analysis/metrics.js";
import { Observer, observe } from "../analysis/observations.js";
import { strictRule } from "../analysis/options.js";
import { upToStops } from "../analysis/settling/up-to-stops.js";
import { paced } from "../base/pace.js";
import { conditionKey } from "../design/trial.js";
import type { Manifest } from "../store/manifest.js";
import type { TrialLog } from "../store/trial-log.js";
import { TensorBoard } from "./tensorboard.js";

interface OpenFolder {
  path: string;
  manifest: Manifest;
  log: TrialLog;
}

/** Keeps metrics.jsonl, and TensorBoard's files, up to date while a run adds to its folder. */
export class LiveMetrics {
  readonly #folder: OpenFolder;
  readonly #tensorBoard?: TensorBoard;
  /** By condition. `madeFrom` changes with its trials, and with what is asked of it. */
  readonly #reports = new Map<string, { madeFrom: string; report: CellReport[] }>();

  constructor(folder: OpenFolder, tensorBoardFolder: string | undefined) {
    this.#folder = folder;
    if (tensorBoardFolder !== undefined) this.#tensorBoard = new TensorBoard(tensorBoardFolder, folder.path);
  }

  /** Analyses only the conditions that have changed, so a late checkpoint costs no more than an early one. */
  async save(signal?: AbortSignal): Promise<void> {
    const { path, manifest, log } = this.#folder;
    const rule = strictRule({}, manifest.spec);
    const cells: CellReport[] = [];
    for (const cell of manifest.cells) {
      const madeFrom = JSON.stringify([log.linesOf(cell), cell]);
      let known = this.#reports.get(conditionKey(cell));
      if (known?.madeFrom !== madeFrom) {
        const observer = new Observer({ ...manifest, cells: [cell] });
        for await (const trial of paced(log.trialsOf(cell), signal)) observer.add(trial, observe(trial));
        known = { madeFrom, report: observer.finish().map((one) => reportCondition(upToStops(one), rule)) };
        this.#reports.set(conditionKey(cell), known);
      }
      cells.push(...known.report);
    }
    const rows = metricsOf(manifest, cells, rule);
    writeMetrics(path, rows);
    await this.#tensorBoard?.write(rows);
  }
}
