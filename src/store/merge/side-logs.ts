import { isDeepStrictEqual } from "node:util";
import { DocotError } from "../../base/errors.js";
import { columnsKey, openColumns, readColumns } from "../item-columns.js";
import type { JsonLog } from "../json-log.js";
import { labelKey, openLabels, readLabels } from "../labels.js";
import { mentionKey, openMentions, readMentions } from "../mentions.js";
import { openRewrites, readRewrites, rewriteKey } from "../rewrites.js";
import { openRollouts, openSearches, readRollouts, readSearches, rolloutKey, searchKey } from "../rollouts.js";

/** Adds the entries that a log lacks, and gives how many it holds otherwise. Those stay as they are. */
function addNew<T>(entries: T[], keyOf: (entry: T) => string, open: () => JsonLog<T>): number {
  if (entries.length === 0) return 0;
  const log = open();
  try {
    for (const entry of entries) if (!log.find(keyOf(entry))) log.append(entry);
    return entries.filter((entry) => !isDeepStrictEqual(log.find(keyOf(entry)), entry)).length;
  } finally {
    log.close();
  }
}

/** Reads and checks the folders' grades, rewritten sentences, rollouts and items' columns, and gives the function that adds them to `out`. */
export function gatherSideLogs(folders: string[], out: string, notify: (message: string) => void): () => void {
  const labels = folders.flatMap((folder) => readLabels(folder));
  const mentions = folders.flatMap((folder) => readMentions(folder));
  const rewrites = folders.flatMap((folder) => readRewrites(folder));
  const columns = folders.flatMap((folder) => readColumns(folder));
  const searches = folders.flatMap((folder) => readSearches(folder));
  const rollouts = folders.flatMap((folder) => readRollouts(folder));
  const judges = new Map<string, string>();
  for (const { by, from } of [...labels, ...mentions]) {
    if (!from) continue;
    if ((judges.get(by) ?? from) !== from)
      throw new DocotError(
        `Two judges are called ${by}: ${judges.get(by)} and ${from}.`,
        "Take labels.jsonl and mentions.jsonl out of the folders that one of them judged.",
      );
    judges.set(by, from);
  }
  return () => {
    const regraded =
      addNew(labels, labelKey, () => openLabels(out)) + addNew(mentions, mentionKey, () => openMentions(out));
    if (regraded > 0) notify(`${regraded} labels differ between the folders. The first of each is kept.`);
    const differing = addNew(columns, columnsKey, () => openColumns(out));
    if (differing > 0)
      notify(`The other columns of ${differing} items differ between the folders. The first are kept.`);
    addNew(rollouts, rolloutKey, () => openRollouts(out));
    const searched = addNew(searches, searchKey, () => openSearches(out));
    if (searched > 0) notify(`The searches of ${searched} chains differ between the folders. The first are kept.`);
    const reworded = addNew(rewrites, rewriteKey, () => openRewrites(out));
    if (reworded > 0)
      notify(`The rewriter wrote ${reworded} sentences in two ways, so ${out} can be reported but not grown.`);
  };
}
