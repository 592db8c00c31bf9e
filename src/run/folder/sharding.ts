import { createHash } from "node:crypto";
import { DocotError } from "../../base/errors.js";
import { askFor } from "../../store/asked-for.js";
import type { Manifest } from "../../store/manifest.js";
import { parseShard, shareOf } from "../../store/shard.js";
import { cellKey } from "../../store/trial.js";
import type { Item } from "../../tasks/item.js";
import type { CellPlan } from "../cell.js";
import { alwaysRepeated } from "../repeat-sample.js";
import type { Workload } from "../workloads.js";
import { ANOTHER_FOLDER } from "./open-manifest.js";

/** What all the shards of a cell are cut from. */
export interface Whole {
  items: number;
  /** Of the items, demonstrations and wording. Shards have no item in common, so only this shows a changed file. */
  digest: string;
  /** The first of them, so that `repeat` runs on the same items with and without shards. */
  alwaysRepeated: string[];
}

/** An item's other columns change no trial. */
const asked = ({ columns, ...item }: Item) => item;

/** A shard has some items in every arm, since an item's arms need each other and share their prefixes. */
export function shardOf(workload: Workload, shard: string | undefined): Workload {
  if (shard === undefined) return workload;
  const { items, demonstrations, wording, task } = workload;
  const hash = createHash("sha256").update(JSON.stringify([demonstrations.map(asked), wording, task.noun]));
  for (const item of items) hash.update(JSON.stringify(asked(item)));
  const whole = { items: items.length, digest: hash.digest("hex"), alwaysRepeated: alwaysRepeated(items) };
  return { ...workload, items: shareOf(items, parseShard(shard)), whole };
}

/** Lets a merge tell how much is missing, even from one shard alone. */
export function recordWhole({ cells }: Manifest, { id, arms, samples, whole }: CellPlan, folder: string): void {
  const cell = cells.find((known) => cellKey(known) === cellKey(id));
  if (!cell || !whole) return;
  cell.whole ??= { arms: {}, digests: {} };
  if ((cell.whole.digests[whole.items] ?? whole.digest) !== whole.digest)
    throw new DocotError(`${folder} is a shard of other items than ${id.task} has now.`, ANOTHER_FOLDER);
  cell.whole.digests[whole.items] = whole.digest;
  askFor(cell.whole, arms, whole.items, samples);
}
