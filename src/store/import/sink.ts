import { mkdirSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { CompactMap, fingerprint } from "../../base/compact-map.js";
import { DocotError } from "../../base/errors.js";
import { ARM_NAMES } from "../../design/arms.js";
import { chainName, conditionKey, itemKey, type StoredTrial, trialKey } from "../../design/trial.js";
import { formatOf } from "../../tasks/formats/formats.js";
import { countsOf } from "../asked-for.js";
import { columnsKey, type ItemColumns, openColumns } from "../item-columns.js";
import { type Label, openLabels } from "../labels.js";
import type { Manifest } from "../manifest.js";
import { TrialLog } from "../trial-log.js";
import { type Place, placeText } from "./exported-rows.js";
import { ImportedStops } from "./stops.js";
import { UnknownArms } from "./unknown-arms.js";

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

/** With no recorded answer, a report must read the reply, and could never find such a gold answer in it. */
function refuseUnreadable(trial: StoredTrial, place: Place): void {
  const format = formatOf(trial);
  if (trial.status !== "complete" || trial.recorded?.answer !== undefined || format.accepts(trial.gold)) return;
  throw new DocotError(
    `${placeText(place)}: docot cannot read the gold answer ${JSON.stringify(trial.gold.slice(0, 50))} as "answerFormat": "${format.name}".`,
    'Mend it, give a choice by its letter, set "answerFormat" to "expression" or "text" on the task\'s lines, or add the model\'s "answer".',
  );
}

/** Writes imported trials to a folder, and refuses any that contradict each other. */
export class Sink {
  readonly log: TrialLog;
  readonly skipped: { what: string; why: string }[] = [];
  readonly folder: string;
  readonly unknownArms = new UnknownArms();
  readonly stops = new ImportedStops();
  readonly #cells = new Map<string, Manifest["cells"][number]>();
  readonly #files: Omit<Place, "number">[] = [];
  readonly #places = new CompactMap<[file: number, number: number]>(2);
  /** For each item, its gold answer and which of the log's trials first had it. */
  readonly #golds = new CompactMap<[gold: number, index: number]>(2);
  #labels?: ReturnType<typeof openLabels>;
  #columns?: ReturnType<typeof openColumns>;
  labelCount = 0;

  constructor(folder: string) {
    mkdirSync(folder, { recursive: true });
    this.folder = folder;
    this.log = new TrialLog(folder, "append");
  }

  get cells(): Manifest["cells"] {
    const sorted = [...this.#cells.entries()].sort(([a], [b]) => inOrder(a, b));
    return sorted.map(([, cell]) => ({
      ...cell,
      settling: this.stops.settlingOf(cell),
      arms: {
        ...Object.fromEntries(ARM_NAMES.flatMap((arm) => (cell.arms[arm] ? [[arm, cell.arms[arm]]] : []))),
        ...cell.arms,
      },
    }));
  }

  /** Gives false if the very same trial is there already. */
  add(trial: StoredTrial, place: Place): boolean {
    const { model, task, shots, arm, gold } = trial;
    const about = `item ${chainName(trial)} of ${model} on ${task}, ${shots}-shot`;
    const apart = "Import the two into separate folders, or give them different model names.";
    refuseUnreadable(trial, place);
    const earlier = this.log.get(trial, trial, arm);
    if (earlier && isDeepStrictEqual(earlier, JSON.parse(JSON.stringify(trial)))) return false;
    if (earlier)
      throw new DocotError(
        `${placeText(place)} gives another ${arm} trial for ${about} than ${this.#placeOf(earlier)}.`,
        apart,
      );

    const other = this.#withOtherGold(trial);
    if (other)
      throw new DocotError(
        `${placeText(place)} has the gold answer ${gold} for ${about}, but ${this.#placeOf(other)} has ${other.gold}.`,
        apart,
      );
    if (!this.#golds.get(itemKey(trial))) this.#golds.set(itemKey(trial), [fingerprint(gold), this.log.size]);
    if (this.#files.at(-1)?.path !== place.path) this.#files.push(place);
    this.#places.set(trialKey(trial), [this.#files.length - 1, place.number]);

    const cell: Manifest["cells"][number] = this.#cells.get(conditionKey(trial)) ?? { model, task, shots, arms: {} };
    const counts = countsOf(cell, trial.sample);
    counts[arm] = (counts[arm] ?? 0) + 1;
    this.#cells.set(conditionKey(trial), cell);
    this.log.append(trial);
    return true;
  }

  /** The place of an earlier trial that has another gold answer for this one's item, if there is one. */
  contradiction(trial: StoredTrial): string | undefined {
    const other = this.#withOtherGold(trial);
    return other && this.#placeOf(other);
  }

  #withOtherGold(trial: StoredTrial): StoredTrial | undefined {
    const first = this.#golds.get(itemKey(trial));
    return first && first[0] !== fingerprint(trial.gold) ? this.log.at(first[1]) : undefined;
  }

  #placeOf(trial: StoredTrial): string {
    const [file = 0, number = 0] = this.#places.get(trialKey(trial)) ?? [];
    return placeText({ ...(this.#files[file] as Place), number });
  }

  label(label: Label): void {
    this.#labels ??= openLabels(this.folder);
    this.#labels.append(label);
    this.labelCount++;
  }

  keepColumns(entry: ItemColumns): void {
    this.#columns ??= openColumns(this.folder);
    if (!this.#columns.find(columnsKey(entry))) this.#columns.append(entry);
  }

  skip(what: string, why: string): void {
    this.skipped.push({ what, why });
  }

  close(): void {
    this.log.close();
    this.#labels?.close();
    this.#columns?.close();
  }
}
