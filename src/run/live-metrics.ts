import { type CellReport, reportCondition } from "../analysis/cell-report.js";
import { metricsOf, writeMetrics } from "../analysis/metrics.js";
import { strictRule } from "../analysis/options.js";
import { type OpenFolder, PerCondition } from "../analysis/per-condition.js";
import { TensorBoard } from "./tensorboard.js";

/** Keeps metrics.jsonl, and TensorBoard's files, up to date while a run adds to its folder. */
export class LiveMetrics {
  readonly #folder: OpenFolder;
  readonly #tensorBoard?: TensorBoard;
  readonly #reports: PerCondition<CellReport>;

  constructor(folder: OpenFolder, tensorBoardFolder: string | undefined) {
    this.#folder = folder;
    this.#reports = new PerCondition(folder, (one) => reportCondition(one, strictRule({}, folder.manifest.spec)));
    if (tensorBoardFolder !== undefined) this.#tensorBoard = new TensorBoard(tensorBoardFolder, folder.path);
  }

  async save(signal?: AbortSignal): Promise<void> {
    const { path, manifest } = this.#folder;
    const rows = metricsOf(manifest, await this.#reports.all(signal), strictRule({}, manifest.spec));
    writeMetrics(path, rows);
    await this.#tensorBoard?.write(rows);
  }
}
