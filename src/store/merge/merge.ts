import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { acquireLock, settleLock } from "../../base/lock.js";
import { paced } from "../../base/pace.js";
import { METRICS_FILE, readManifest, writeManifest } from "../manifest-file.js";
import { holdsRun, TRIALS_FILE, TrialLog } from "../trial-log.js";
import { gapsIn, lacksModels } from "./gaps.js";
import { mergeManifests, type Part } from "./manifests.js";
import { gatherSideLogs } from "./side-logs.js";
import { TrialChoice } from "./trials.js";

export interface Merged {
  /** How many trials were new to the folder. */
  added: number;
  /** Which of the shards are missing or unfinished. */
  gaps: string[];
  /** The run names a model that none of the folders has reached. */
  lacksModels: boolean;
}

function partIn(folder: string): Part {
  const manifest = readManifest(folder);
  if (manifest.imported)
    throw new DocotError(`${folder} holds imported trials.`, "Give all their sources to one `docot import`.");
  return { folder, manifest };
}

function existingPart(out: string): Part | undefined {
  if (!holdsRun(out)) return undefined;
  const part = partIn(out);
  if (part.manifest.spec.shard) throw new DocotError(`${out} is a shard itself.`, "Give another --out.");
  return part;
}

/** Each folder once, however it is spelt. A pattern such as runs/* may also match `out`, and shards that never began. */
function sourcesOf(folders: string[], out: string, notify: (message: string) => void): Part[] {
  const realPath = (folder: string) => (existsSync(folder) ? realpathSync(folder) : folder);
  const distinct = new Map(folders.map((folder) => [realPath(folder), folder]));
  distinct.delete(realPath(out));
  const neverBegan = (folder: string) => !holdsRun(folder) && existsSync(join(folder, TRIALS_FILE));
  const sources = [...distinct.values()].flatMap((folder) => {
    if (!neverBegan(folder)) return partIn(folder);
    notify(`${folder} is left out: its run stopped before the first trial.`);
    return [];
  });
  if (sources.length === 0) throw new DocotError("There is nothing to merge.", "Give the shards' folders.");
  return sources;
}

/**
 * Adds to `out` all that the folders hold and it lacks. Everything is checked before anything is written, and then `out`
 * only grows, so a merge that is cut short leaves an unfinished run and can be repeated.
 */
export async function mergeRuns(folders: string[], out: string, options: RunOptions = {}): Promise<Merged> {
  const { signal, onEvent } = options;
  const notify = (message: string) => onEvent?.({ type: "notice", message });
  const sources = sourcesOf(folders, out, notify);
  await settleLock(out, options);
  let unlock = existsSync(out) ? acquireLock(out) : undefined;
  let log: TrialLog | undefined;
  const choice = new TrialChoice(options);
  try {
    const existing = existingPart(out);
    const manifest = mergeManifests(sources, out, existing);
    const all = [existing ?? [], sources].flat().map(({ folder }) => folder);
    for await (const folder of paced(all, signal)) await choice.consider(folder);
    const addSideLogs = gatherSideLogs(all, out, notify);

    if (!unlock) {
      mkdirSync(out, { recursive: true });
      unlock = acquireLock(out);
      if (holdsRun(out)) throw new DocotError(`Another process has just made ${out}.`, "Run the same command again.");
    }
    log = new TrialLog(out, "append");
    // They would be stale if the merge were cut short.
    rmSync(join(out, METRICS_FILE), { force: true });
    writeManifest(out, manifest);
    addSideLogs();
    let added = 0;
    for (const { folder } of sources) added += await choice.copy(folder, log);
    return { added, gaps: gapsIn(sources, manifest, choice), lacksModels: lacksModels(manifest) };
  } finally {
    choice.close();
    log?.close();
    unlock?.();
  }
}
