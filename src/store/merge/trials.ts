import { digest } from "../../base/digest.js";
import { DocotError } from "../../base/errors.js";
import { paced } from "../../base/pace.js";
import { COT } from "../../design/arms.js";
import { type CellId, cellKey, itemKey, type StoredTrial, trialKey } from "../trial.js";
import { TrialLog } from "../trial-log.js";
import { NOT_ONE_RUN } from "./manifests.js";

/** What choosing needs of a trial, without its long texts. */
interface Version {
  folder: string;
  /** The key of its item's `cot` trial. */
  cot: string;
  place: string;
  rank: number;
  content: string;
}

const RANKS = { failed: 0, skipped: 1, truncated: 2, complete: 2 };
const hashOf = (...parts: unknown[]) => digest(JSON.stringify(parts));
const placeOf = ({ item, model, task, shots }: StoredTrial) => `item ${item} of ${model} on ${task}, ${shots}-shot`;

/** Chooses, for each trial, the folder to take it from. A reply beats its absence, and two replies must agree. */
export class TrialChoice {
  readonly #chosen = new Map<string, Version>();
  readonly #items = new Map<string, { folder: string; content: string }>();
  /** For each folder, how many trials it holds by cell and arm. */
  readonly #counts = new Map<string, Map<string, number>>();

  consider(folder: string): void {
    const latest = new Map<string, Version>();
    const counts = new Map<string, number>();
    new TrialLog(folder, "read", (trial) => {
      const key = trialKey(trial);
      const arm = cellKey(trial) + trial.arm;
      if (!latest.has(key)) counts.set(arm, (counts.get(arm) ?? 0) + 1);
      this.#checkItem(folder, trial);
      latest.set(key, {
        folder,
        cot: trialKey({ ...trial, arm: COT.name }),
        place: `${trial.arm} trial for ${placeOf(trial)}`,
        rank: RANKS[trial.status],
        // Not the key: two versions of docot may key one trial differently.
        content: "reply" in trial ? hashOf(trial.prompt, trial.status, trial.reply) : "",
      });
    }).close();
    this.#counts.set(folder, counts);
    for (const [key, version] of latest) {
      // A trial that was skipped for want of a cot reply gives way to any that had one.
      const rank = version.content ? Number.POSITIVE_INFINITY : 3 * (latest.get(version.cot)?.rank ?? 0) + version.rank;
      this.#offer(key, { ...version, rank });
    }
  }

  #checkItem(folder: string, trial: StoredTrial): void {
    const key = itemKey(trial);
    const content = hashOf(trial.question, trial.options, trial.gold);
    const first = this.#items.get(key) ?? { folder, content };
    this.#items.set(key, first);
    if (first.folder !== folder && first.content !== content)
      throw new DocotError(
        `${folder} has another question or answer for ${placeOf(trial)} than ${first.folder}.`,
        NOT_ONE_RUN,
      );
  }

  #offer(key: string, version: Version): void {
    const chosen = this.#chosen.get(key);
    if (chosen?.content && version.content && chosen.content !== version.content)
      throw new DocotError(
        `The ${version.place} has another prompt or reply in ${version.folder} than in ${chosen.folder}.`,
        "Leave one of the two out.",
      );
    if (!chosen || version.rank > chosen.rank) this.#chosen.set(key, version);
  }

  count(folder: string, cell: CellId, arm: string): number {
    return this.#counts.get(folder)?.get(cellKey(cell) + arm) ?? 0;
  }

  /** Adds the trials that were chosen from a folder to a log, and gives their number. */
  async copy(folder: string, into: TrialLog, signal?: AbortSignal): Promise<number> {
    let copied = 0;
    const log = new TrialLog(folder, "read");
    try {
      for await (const key of paced(log.keys(), signal)) {
        const trial = this.#chosen.get(key)?.folder === folder && log.find(key);
        if (!trial) continue;
        into.append(trial);
        copied++;
      }
    } finally {
      log.close();
    }
    return copied;
  }
}
