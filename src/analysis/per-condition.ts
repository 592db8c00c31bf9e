import { paced } from "../base/pace.js";
import { conditionKey } from "../design/trial.js";
import type { Manifest } from "../store/manifest.js";
import type { TrialLog } from "../store/trial-log.js";
import { type Condition, Observer, observe } from "./observations.js";
import { upToStops } from "./settling/up-to-stops.js";

/** A run folder that this process is adding to. */
export interface OpenFolder {
  path: string;
  manifest: Manifest;
  log: TrialLog;
}

/** Keeps a result for each condition, and reads only those that have changed, so a late checkpoint costs no more than an early one. */
export class PerCondition<T> {
  /** `madeFrom` changes with its trials, and with what is asked of it. */
  readonly #known = new Map<string, { madeFrom: string; results: T[] }>();

  constructor(
    private readonly folder: OpenFolder,
    private readonly analyse: (condition: Condition) => T,
  ) {}

  async all(signal?: AbortSignal): Promise<T[]> {
    const { manifest, log } = this.folder;
    const all: T[] = [];
    for (const cell of manifest.cells) {
      const madeFrom = JSON.stringify([log.linesOf(cell), cell]);
      let known = this.#known.get(conditionKey(cell));
      if (known?.madeFrom !== madeFrom) {
        const observer = new Observer({ ...manifest, cells: [cell] });
        for await (const trial of paced(log.trialsOf(cell), signal)) observer.add(trial, observe(trial));
        known = { madeFrom, results: observer.finish(log).map((condition) => this.analyse(upToStops(condition))) };
        this.#known.set(conditionKey(cell), known);
      }
      all.push(...known.results);
    }
    return all;
  }
}
