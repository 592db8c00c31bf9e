import { CompactMap, fingerprint } from "../../base/compact-map.js";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { paced } from "../../base/pace.js";
import { COT } from "../../design/arms.js";
import { type ConditionId, conditionKey, itemKey, type StoredTrial, trialKey } from "../../design/trial.js";
import { progressOf } from "../progress.js";
import { TrialLog } from "../trial-log.js";
import { NOT_ONE_RUN } from "./manifests.js";

interface Source {
  folder: string;
  log: TrialLog;
  /** How many trials it holds, by cell and arm. */
  counts: Map<string, number>;
}

const RANKS = { failed: 0, skipped: 1, truncated: 2, complete: 2 };
const NO_REPLY = 0;
const hashOf = (...parts: unknown[]) => fingerprint(JSON.stringify(parts));
const placeOf = ({ item, model, task, shots }: StoredTrial) => `item ${item} of ${model} on ${task}, ${shots}-shot`;

/** A trial that was skipped for want of a cot reply gives way to any that had one. */
function rankOf(trial: StoredTrial, log: TrialLog): number {
  if ("reply" in trial) return Number.POSITIVE_INFINITY;
  const cot = log.get(trial, trial, COT.name);
  return 3 * RANKS[cot?.status ?? "failed"] + RANKS[trial.status];
}

/** Chooses, for each trial, the folder to take it from. A reply beats its absence, and two replies must agree. */
export class TrialChoice {
  readonly #sources: Source[] = [];
  readonly #chosen = new CompactMap<[source: number, rank: number, content: number]>(3);
  readonly #items = new CompactMap<[source: number, content: number]>(2);
  readonly #options: RunOptions;

  constructor(options: RunOptions) {
    this.#options = options;
  }

  async consider(folder: string): Promise<void> {
    const [log, counts] = [new TrialLog(folder, "read"), new Map<string, number>()];
    const source = this.#sources.push({ folder, log, counts }) - 1;
    await this.#forEachTrial(`Checking ${folder}`, log, (trial) => {
      const arm = conditionKey(trial) + trial.arm;
      counts.set(arm, (counts.get(arm) ?? 0) + 1);
      this.#checkItem(source, trial);
      this.#offer(source, trial, rankOf(trial, log));
    });
  }

  count(folder: string, cell: ConditionId, arm: string): number {
    return this.#sources.find((source) => source.folder === folder)?.counts.get(conditionKey(cell) + arm) ?? 0;
  }

  /** Adds the trials that were chosen from a folder to a log, and gives their number. */
  async copy(folder: string, into: TrialLog): Promise<number> {
    const source = this.#sources.findIndex((source) => source.folder === folder);
    let copied = 0;
    await this.#forEachTrial(`Merging ${folder}`, (this.#sources[source] as Source).log, (trial) => {
      if (this.#chosen.get(trialKey(trial))?.[0] !== source) return;
      into.append(trial);
      copied++;
    });
    return copied;
  }

  close(): void {
    for (const { log } of this.#sources) log.close();
  }

  async #forEachTrial(label: string, log: TrialLog, visit: (trial: StoredTrial) => void): Promise<void> {
    const advance = progressOf(label, "trials", log.size, this.#options);
    let done = 0;
    for await (const trial of paced(log.entries(), this.#options.signal)) {
      visit(trial);
      advance(++done);
    }
  }

  #checkItem(source: number, trial: StoredTrial): void {
    const content = hashOf(trial.question, trial.options, trial.gold);
    const first = this.#items.get(itemKey(trial));
    if (!first) this.#items.set(itemKey(trial), [source, content]);
    else if (first[0] !== source && first[1] !== content)
      throw new DocotError(
        `${this.#sources[source]?.folder} has another question or answer for ${placeOf(trial)} than ${this.#sources[first[0]]?.folder}.`,
        NOT_ONE_RUN,
      );
  }

  #offer(source: number, trial: StoredTrial, rank: number): void {
    // Not the key: two versions of docot may key one trial differently.
    const content = "reply" in trial ? hashOf(trial.prompt, trial.status, trial.reply) : NO_REPLY;
    const [rival = -1, rivalRank = -1, rivalContent = NO_REPLY] = this.#chosen.get(trialKey(trial)) ?? [];
    if (content !== NO_REPLY && rivalContent !== NO_REPLY && content !== rivalContent)
      throw new DocotError(
        `The ${trial.arm} trial for ${placeOf(trial)} has another prompt or reply in ${this.#sources[source]?.folder} than in ${this.#sources[rival]?.folder}.`,
        "Leave one of the two out.",
      );
    if (rank > rivalRank) this.#chosen.set(trialKey(trial), [source, rank, content]);
  }
}
