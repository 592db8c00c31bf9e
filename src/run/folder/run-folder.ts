import { mkdirSync } from "node:fs";
import { DocotError, messageOf } from "../../base/errors.js";
import { acquireLock } from "../../base/lock.js";
import type { ChatFrame } from "../../engines/chat-frame.js";
import type { EngineInfo } from "../../engines/engine.js";
import { askFor } from "../../store/asked-for.js";
import { differences } from "../../store/fixed-settings.js";
import { saveColumns } from "../../store/item-columns.js";
import { type Manifest, type ModelEntry, type Settling, writeManifest } from "../../store/manifest.js";
import { type CellId, cellKey } from "../../store/trial.js";
import { TrialLog } from "../../store/trial-log.js";
import { mustBeNamed } from "../../tasks/formats/formats.js";
import type { CellPlan } from "../cell.js";
import type { ModelUnderTest } from "../models.js";
import type { FullSpec } from "../spec/spec.js";
import { putInOrder } from "./model-order.js";
import { ANOTHER_FOLDER, openManifest } from "./open-manifest.js";

/** A run folder opened for writing. It takes in only work that can be compared with what it holds. */
export class RunFolder {
  readonly path: string;
  readonly manifest: Manifest;
  readonly log: TrialLog;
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
      this.log = new TrialLog(this.path, "append", (trial) => {
        this.#items.set(cellKey(trial), (this.#items.get(cellKey(trial)) ?? new Set<string>()).add(trial.item));
      });
    } catch (error) {
      this.#unlock();
      throw error;
    }
  }

  knownModel({ name, source }: Pick<ModelEntry, "name" | "source">, weightsSha256: string): ModelEntry | undefined {
    const { models } = this.manifest;
    return (
      models.find((model) => model.source === source) ??
      // The same weights under the same name have only been moved.
      models.find((model) => model.name === name && model.weightsSha256 === weightsSha256)
    );
  }

  /** Records a model, and gives the name that its trials go by. */
  admitModel(
    { name, source, place }: Pick<ModelUnderTest, "name" | "source" | "place">,
    { weightsSha256, adapter, quantisation, template, numerics }: EngineInfo,
    frame: ChatFrame,
  ): string {
    const { models } = this.manifest;
    const known = this.knownModel({ name, source }, weightsSha256);
    if (!known) {
      const free = models.some((model) => model.name === name) ? source : name;
      const format = {
        template,
        thinking: frame.thinking !== undefined,
        ...(frame.turnSpace && { turnSpace: true }),
        ...(frame.unmarked && { thinkMarks: true }),
      };
      models.push({ name: free, source, ...place, weightsSha256, adapter, quantisation, ...format, numerics });
      this.#admitted.add(free);
      return free;
    }
    const changed = differences(
      { weights: known.weightsSha256, ...known.numerics },
      { weights: weightsSha256, ...numerics },
    );
    if (changed.length > 0)
      throw new DocotError(`${this.path} holds trials of ${known.name} with ${changed.join(", ")}.`, ANOTHER_FOLDER);
    known.quantisation ??= quantisation;
    Object.assign(known, Object.fromEntries(Object.entries(place ?? {}).filter(([, value]) => value !== undefined)));
    this.#admitted.add(known.name);
    return known.name;
  }

  admitRewriter({ weightsSha256 }: EngineInfo): void {
    this.manifest.rewriterSha256 ??= weightsSha256;
    if (this.manifest.rewriterSha256 !== weightsSha256)
      throw new DocotError(`${this.path} holds the sentences of a rewriter with other weights.`, ANOTHER_FOLDER);
    this.saveManifest();
  }

  /** Records what is asked for, so that a report can tell an unfinished run from a small one. */
  expect({ id, design, arms, items, samples, notApplicable }: CellPlan): void {
    const gone = [...(this.#items.get(cellKey(id)) ?? [])].find((item) => design.task.ids?.has(item) === false);
    if (gone !== undefined)
      throw new DocotError(
        `${this.path} holds trials of item ${gone}, which ${id.task} does not have.`,
        ANOTHER_FOLDER,
      );

    saveColumns(
      this.path,
      items.flatMap(({ id: item, columns }) => (columns ? { task: id.task, item, columns } : [])),
    );
    const { cells } = this.manifest;
    const cell: Manifest["cells"][number] = cells.find((known) => cellKey(known) === cellKey(id)) ?? {
      ...id,
      arms: {},
    };
    if (!cells.includes(cell)) cells.push(cell);
    const answerFormat = design.task.format.name;
    if (mustBeNamed(answerFormat) || items.some(({ aliases }) => aliases)) cell.answerFormat = answerFormat;
    askFor(cell, arms, items.length, samples);
    const lacking = new Set([...(cell.notApplicable ?? []), ...notApplicable].filter((arm) => !(arm in cell.arms)));
    cell.notApplicable = lacking.size > 0 ? [...lacking] : undefined;
  }

  /** How `--until-settled` last ran a cell, if no run has completed it since. */
  settlingOf(id: CellId): Settling | undefined {
    return this.manifest.cells.find((cell) => cellKey(cell) === cellKey(id))?.settling;
  }

  setSettling(id: CellId, settling: Settling | undefined): void {
    for (const cell of this.manifest.cells) if (cellKey(cell) === cellKey(id)) cell.settling = settling;
  }

  saveManifest(): void {
    putInOrder(this.manifest, [...this.#admitted]);
    writeManifest(this.path, this.manifest);
  }

  close(): void {
    this.log.close();
    this.#unlock();
  }
}
