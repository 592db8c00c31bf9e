import { mkdirSync } from "node:fs";
import { DocotError } from "../../base/errors.js";
import { ARM_NAMES } from "../../design/arms.js";
import { type Label, openLabels } from "../labels.js";
import type { Manifest } from "../manifest.js";
import { cellKey, itemKey, type StoredTrial, trialKey } from "../trial.js";
import { TrialLog } from "../trial-log.js";

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

/** Writes imported trials to a folder, and refuses any that contradict each other. */
export class Sink {
  readonly log: TrialLog;
  readonly skipped: { what: string; why: string }[] = [];
  readonly #folder: string;
  readonly #cells = new Map<string, Manifest["cells"][number]>();
  readonly #trialPlaces = new Map<string, string>();
  readonly #golds = new Map<string, { gold: string; place: string }>();
  #labels?: ReturnType<typeof openLabels>;
  labelCount = 0;

  constructor(folder: string) {
    mkdirSync(folder, { recursive: true });
    this.#folder = folder;
    this.log = new TrialLog(folder, "append");
  }

  get cells(): Manifest["cells"] {
    const sorted = [...this.#cells.entries()].sort(([a], [b]) => inOrder(a, b));
    return sorted.map(([, cell]) => ({
      ...cell,
      arms: Object.fromEntries(ARM_NAMES.flatMap((arm) => (cell.arms[arm] ? [[arm, cell.arms[arm]]] : []))),
    }));
  }

  /** `place` is the file and line or row. Gives false if the very same trial is there already. */
  add(trial: StoredTrial, place: string): boolean {
    const { model, task, shots, item, arm, gold } = trial;
    const about = `item ${item} of ${model} on ${task}, ${shots}-shot`;
    const apart = "Import the two into separate folders, or give them different model names.";
    const key = trialKey(trial);
    const earlier = this.#trialPlaces.get(key);
    if (earlier && JSON.stringify(this.log.find(key)) === JSON.stringify(trial)) return false;
    if (earlier) throw new DocotError(`${place} gives another ${arm} trial for ${about} than ${earlier}.`, apart);

    const first = this.#golds.get(itemKey(trial)) ?? { gold, place };
    if (first.gold !== gold)
      throw new DocotError(
        `${place} has the gold answer ${gold} for ${about}, but ${first.place} has ${first.gold}.`,
        apart,
      );
    this.#golds.set(itemKey(trial), first);
    this.#trialPlaces.set(key, place);

    const cell = this.#cells.get(cellKey(trial)) ?? { model, task, shots, arms: {} as Record<string, number> };
    cell.arms[arm] = (cell.arms[arm] ?? 0) + 1;
    this.#cells.set(cellKey(trial), cell);
    this.log.append(trial);
    return true;
  }

  /** The place of an earlier trial that has another gold answer for this one's item, if there is one. */
  contradiction(trial: StoredTrial): string | undefined {
    const first = this.#golds.get(itemKey(trial));
    return first?.gold === trial.gold ? undefined : first?.place;
  }

  label(label: Label): void {
    this.#labels ??= openLabels(this.#folder);
    this.#labels.append(label);
    this.labelCount++;
  }

  skip(what: string, why: string): void {
    this.skipped.push({ what, why });
  }

  close(): void {
    this.log.close();
    this.#labels?.close();
  }
}
