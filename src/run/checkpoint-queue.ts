import { statSync } from "node:fs";
import { codeOf, DocotError } from "../base/errors.js";
import { stagesOf } from "../engines/models/catalogue.js";
import { holdsModel, holdsWeights, layoutFault } from "../engines/models/layout.js";
import { parseModelReference } from "../engines/models/reference.js";
import { type Saved, savedIn, whyNotWhole } from "../engines/models/saving.js";
import {
  checkpointsIn,
  everyKth,
  filesToCome,
  isFinal,
  outputFolderOf,
  type TrainerCheckpoint,
} from "../engines/models/trainer.js";
import type { StoredModel } from "../store/manifest.js";
import { asMember, type LabelledModel, type LinedUp } from "./lineup.js";

/** A folder that has checkpoints, or may get some: it is no model itself, or is not there yet. */
export function isTraining({ model }: LabelledModel): boolean {
  if (typeof model !== "string" || /^(hf|onnx):/.test(model)) return false;
  const { series } = outputFolderOf(model);
  const found = statSync(series, { throwIfNoEntry: false });
  if (found) return found.isDirectory() && (checkpointsIn(model).length > 0 || !holdsModel(series));
  try {
    for (const stage of stagesOf(model)) parseModelReference(stage);
    return false;
  } catch (error) {
    return error instanceof DocotError;
  }
}

/** A checkpoint that has been seen, though it may be gone now. */
export interface Sighting extends TrainerCheckpoint {
  member: LinedUp;
  saved: Saved;
  /** When its files were first seen as they are. */
  stillSince: number;
  /** The small files that it has had. One that has lost some is being deleted. */
  had: Set<string>;
  /** `--every` picks it. */
  picked?: boolean;
  /** How its last turn ended, and what its files were then. */
  turn?: { stamp: string; refused?: boolean };
  underWay?: boolean;
  /** What the user was last told of it. */
  told?: string;
}

/** One output folder. */
class Training {
  readonly seen = new Map<string, Sighting>();
  present: Sighting[] = [];

  constructor(
    readonly entry: LabelledModel,
    readonly every: number | undefined,
  ) {}

  look(): void {
    const all = checkpointsIn(String(this.entry.model));
    const latest = all.findLast((one) => !isFinal(one));
    // Some scripts delete only the weights of older checkpoints.
    const kept = all.filter((one) => one === latest || holdsWeights(one.folder) || layoutFault(one.folder));
    this.present = kept.map((checkpoint) => {
      const [saved, member] = [savedIn(checkpoint.folder), asMember(this.entry, checkpoint)];
      const one = this.seen.get(checkpoint.part) ?? {
        ...checkpoint,
        member,
        saved,
        stillSince: Date.now(),
        had: new Set(),
      };
      if (saved.stamp !== one.saved.stamp) one.stillSince = Date.now();
      // verl saves its adapter last, in a folder of its own.
      if (checkpoint.folder !== one.folder) one.had.clear();
      for (const name of saved.smallFiles) one.had.add(name);
      this.seen.set(checkpoint.part, one);
      return Object.assign(one, checkpoint, { member, saved });
    });
    const byStep = [...this.seen.values()].sort((a, b) => (a.step ?? 0) - (b.step ?? 0));
    const picked = new Set(everyKth(byStep, this.every));
    for (const one of this.present) one.picked = picked.has(one);
  }

  /** Newest first. Which checkpoint is the last, and so is kept by `--every`, shows only once training has ended. */
  wanted(ended: boolean): Sighting[] {
    const latest = this.present.findLast((one) => !isFinal(one));
    // An older model at the top is left from an earlier training.
    const isWanted = (one: Sighting) =>
      isFinal(one) ? one.saved.modifiedAt >= (latest?.saved.modifiedAt ?? 0) : one.picked || (ended && one === latest);
    return this.present.filter(isWanted).reverse();
  }
}

/** Says which checkpoint of the watched folders to test next, as a trainer writes and deletes them. */
export class CheckpointQueue {
  /** The models that the run folder holds. */
  recorded: StoredModel[] = [];
  readonly #trainings: Training[];

  constructor(
    entries: LabelledModel[],
    every: number | undefined,
    /** How long a checkpoint's files must stay as they are. */
    private readonly stillMs: number,
    private readonly notify: (message: string) => void,
  ) {
    this.#trainings = entries.map((entry) => new Training(entry, every)).reverse();
  }

  #recordOf = ({ series, step }: Sighting) =>
    this.recorded.find((model) => model.series === series && model.step === step);

  #tell(one: Sighting, news: string): void {
    if (news !== one.told) this.notify(`${one.member.name} ${news}.`);
    one.told = news;
  }

  look(): void {
    try {
      for (const training of this.#trainings) training.look();
    } catch (error) {
      // Something was deleted as it was read, which the next look shows.
      if (codeOf(error) !== "ENOENT") throw error;
    }
    for (const one of this.missed) this.#tell(one, "was deleted before it could be tested");
  }

  get missed(): Sighting[] {
    const gone = this.#trainings.flatMap(({ seen, present }) =>
      [...seen.values()].filter((one) => !present.includes(one) && one.saved.modifiedAt > 0),
    );
    return gone.filter((one) => one.picked && !isFinal(one) && !one.turn && !one.underWay && !this.#recordOf(one));
  }

  /** Those that have had no turn with the files that they have now. */
  waiting(ended: boolean): Sighting[] {
    return this.#trainings
      .flatMap((training) => training.wanted(ended))
      .filter(({ turn, saved }) => turn?.stamp !== saved.stamp);
  }

  get seen(): Sighting[] {
    return this.#trainings.flatMap(({ seen }) => [...seen.values()]);
  }

  /** The checkpoints that its folder has now, by step. */
  beside = (one: Sighting) => this.#trainings.find(({ present }) => present.includes(one))?.present ?? [];

  async next(ended: boolean): Promise<Sighting | undefined> {
    // Other weights under an old name mean another training, which must be found before the two are mixed.
    const isRewritten = (one: Sighting) => Number((this.#recordOf(one) ?? one.saved).stamp !== one.saved.stamp);
    for (const one of this.waiting(ended).sort((a, b) => isRewritten(b) - isRewritten(a))) {
      if (!ended && Date.now() - one.stillSince < this.stillMs) {
        if (isRewritten(one)) return undefined;
        continue;
      }
      const reason = await whyNotWhole(one.folder, [...one.had, ...filesToCome(one, this.beside(one))]);
      if (!reason) return one;
      if (!one.turn) this.#tell(one, `is not whole yet: ${reason}`);
    }
    return undefined;
  }
}
