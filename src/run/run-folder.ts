import { mkdirSync } from "node:fs";
import { DocotError, messageOf } from "../base/errors.js";
import { acquireLock } from "../base/lock.js";
import type { ConditionPlan } from "../design/planner.js";
import { type ConditionId, conditionKey } from "../design/trial.js";
import type { EngineInfo } from "../engines/engine.js";
import { askFor } from "../store/asked-for.js";
import { differences } from "../store/fixed-settings.js";
import { saveColumns } from "../store/item-columns.js";
import type { Manifest, Settling, StoredModel } from "../store/manifest.js";
import { writeManifest } from "../store/manifest-file.js";
import { TrialLog } from "../store/trial-log.js";
import { LiveMetrics } from "./live-metrics.js";
import type { ModelUnderTest } from "./models.js";
import { ANOTHER_FOLDER, openManifest } from "./open-manifest.js";
import type { FullSpec } from "./spec/spec.js";

type Named = Pick<ModelUnderTest, "name" | "source" | "place">;

/** A run folder opened for writing. It takes in only work that can be compared with what it holds. */
export class RunFolder {
  readonly path: string;
  readonly manifest: Manifest;
  readonly log: TrialLog;
  readonly metrics: LiveMetrics;
  /** Set by a watcher, whose models do not come in their order, and which keeps the page up to date itself. */
  watchedOrder?: () => string[];
  /** The items that each cell had trials for when the folder was opened. */
  readonly #items = new Map<string, Set<string>>();
  /** The names of this command's models so far, in its order. */
  readonly #admitted = new Set<string>();
  readonly #unlock: () => void;

  constructor(spec: FullSpec, rewriter?: string) {
    this.path = spec.out;
    try {
      mkdirSync(this.path, { recursive: true });
    } catch (error) {
      throw new DocotError(`Cannot make the run folder: ${messageOf(error)}.`, "Give another --out.");
    }
    this.#unlock = acquireLock(this.path);
    try {
      this.manifest = openManifest(spec, rewriter);
      this.metrics = new LiveMetrics(this, spec.tensorboard);
      this.log = new TrialLog(this.path, "append", (trial) => {
        this.#items.set(
          conditionKey(trial),
          (this.#items.get(conditionKey(trial)) ?? new Set<string>()).add(trial.item),
        );
      });
    } catch (error) {
      this.#unlock();
      throw error;
    }
  }

  knownModel({ name, source }: Named, weightsSha256: string): StoredModel | undefined {
    const { models } = this.manifest;
    return (
      models.find((model) => model.source === source) ??
      // The same weights under the same name have only been moved.
      models.find((model) => model.name === name && model.weightsSha256 === weightsSha256)
    );
  }

  /** Whether it can be a known model, whatever its weights. */
  mayHold({ name, source }: Named): boolean {
    return this.manifest.models.some((model) => model.source === source || model.name === name);
  }

  /** Gives a known model's record, and refuses other weights or numerics than it has. */
  checkModel(model: Named, { weightsSha256, numerics }: Pick<EngineInfo, "weightsSha256"> & Partial<EngineInfo>) {
    const known = this.knownModel(model, weightsSha256);
    if (!known) return undefined;
    const changed = differences(
      { weights: known.weightsSha256, ...known.numerics },
      { weights: weightsSha256, ...(numerics ?? known.numerics) },
    );
    if (changed.length > 0)
      throw new DocotError(`${this.path} holds trials of ${known.name} with ${changed.join(", ")}.`, ANOTHER_FOLDER);
    return known;
  }

  /** Records a loaded model, and gives the name that its trials go by. */
  admitModel(model: Named, info: EngineInfo, how: Pick<StoredModel, "thinking" | "sampling">): string {
    const { models } = this.manifest;
    const { weightsSha256, adapter, quantisation, template, numerics } = info;
    const known = this.checkModel(model, info);
    if (known) known.quantisation ??= quantisation;
    else {
      const { source } = model;
      const name = models.some((other) => other.name === model.name) ? source : model.name;
      models.push({ name, source, weightsSha256, adapter, quantisation, template, ...how, numerics });
    }
    return this.readmitModel(model, weightsSha256);
  }

  /** Gives a known model its place in this command, and the label, stage and step that the user has given it now. */
  readmitModel(model: Named, weightsSha256: string): string {
    const known = this.knownModel(model, weightsSha256) as StoredModel;
    Object.assign(
      known,
      Object.fromEntries(Object.entries(model.place ?? {}).filter(([, value]) => value !== undefined)),
    );
    this.#admitted.add(known.name);
    return known.name;
  }

  /** How many had trials when the folder was opened. */
  itemsRun = (id: ConditionId) => this.#items.get(conditionKey(id))?.size ?? 0;

  recordOf = (id: ConditionId) => this.manifest.cells.find((known) => conditionKey(known) === conditionKey(id));

  /** Refuses a task that has changed since the folder got its trials. */
  checkCondition({ id, design, whole }: ConditionPlan): void {
    const gone = [...(this.#items.get(conditionKey(id)) ?? [])].find((item) => design.task.ids?.has(item) === false);
    if (gone !== undefined)
      throw new DocotError(
        `${this.path} holds trials of item ${gone}, which ${id.task} does not have.`,
        ANOTHER_FOLDER,
      );
    if (whole && (this.recordOf(id)?.whole?.digests[whole.items] ?? whole.digest) !== whole.digest)
      throw new DocotError(`${this.path} is a shard of other items than ${id.task} has now.`, ANOTHER_FOLDER);
  }

  /** Records what is asked for, so that a report can tell an unfinished run from a small one. */
  expect({ id, arms, items, samples, notApplicable, whole }: ConditionPlan, settling?: Settling): void {
    saveColumns(
      this.path,
      items.flatMap(({ id: item, columns }) => (columns ? { task: id.task, item, columns } : [])),
    );
    const { cells } = this.manifest;
    const record: Manifest["cells"][number] = this.recordOf(id) ?? { ...id, arms: {} };
    if (!cells.includes(record)) cells.push(record);
    askFor(record, arms, items.length, samples);
    const lacking = new Set([...(record.notApplicable ?? []), ...notApplicable].filter((arm) => !(arm in record.arms)));
    record.notApplicable = lacking.size > 0 ? [...lacking] : undefined;
    if (settling) record.settling = settling;
    if (!whole) return;
    // This lets a merge tell how much is missing, even from one shard alone.
    record.whole ??= { arms: {}, digests: {} };
    record.whole.digests[whole.items] = whole.digest;
    askFor(record.whole, arms, whole.items, samples);
  }

  /** How `--until-settled` last ran a cell, if no run has completed it since. */
  settlingOf(id: ConditionId): Settling | undefined {
    return this.recordOf(id)?.settling;
  }

  setSettling(id: ConditionId, settling: Settling | undefined): void {
    for (const cell of this.manifest.cells) if (conditionKey(cell) === conditionKey(id)) cell.settling = settling;
  }

  saveManifest(): void {
    putInOrder(this.manifest, this.watchedOrder?.() ?? [...this.#admitted]);
    writeManifest(this.path, this.manifest, { keepPage: this.watchedOrder !== undefined });
  }

  close(): void {
    this.log.close();
    this.#unlock();
  }
}

/**
 * Puts a folder's models, and their cells, in the order of the latest command. Those that it does not name keep their
 * places, so that running two stages again leaves the one between them where it was.
 */
function putInOrder(manifest: Manifest, given: string[]): void {
  const { models, cells } = manifest;
  const named = models.filter(({ name }) => given.includes(name));
  const inOrder = named.toSorted((a, b) => given.indexOf(a.name) - given.indexOf(b.name));
  const ordered = models.map((model) => inOrder[named.indexOf(model)] ?? model);
  models.splice(0, models.length, ...ordered);
  const place = (name: string) => models.findIndex((model) => model.name === name);
  cells.sort((a, b) => place(a.model) - place(b.model));
}
