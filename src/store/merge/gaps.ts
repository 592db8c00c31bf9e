import { stagesOf } from "../../engines/models/catalogue.js";
import { trialsAskedFor } from "../asked-for.js";
import type { Manifest } from "../manifest.js";
import { parseShard, type Shard, shardText, shareSize } from "../shard.js";
import type { Part } from "./manifests.js";
import type { TrialChoice } from "./trials.js";

/** As in "2, 5-9". */
function ranges(numbers: number[]): string {
  const all = new Set(numbers);
  const ends = numbers.filter((number) => !all.has(number + 1));
  const starts = numbers.filter((number) => !all.has(number - 1));
  return starts.map((start, index) => (start === ends[index] ? start : `${start}-${ends[index]}`)).join(", ");
}

function missingShards({ mergedShards = [] }: Manifest, count: number): string[] {
  const given = new Set(mergedShards);
  const all = Array.from({ length: count }, (_, position) => position + 1);
  const missing = all.filter((index) => !given.has(shardText({ index, count })));
  if (missing.length === 0) return [];
  return [
    `${missing.length === 1 ? "Shard" : "Shards"} ${ranges(missing)} of ${count} ${missing.length === 1 ? "is" : "are"} missing.`,
  ];
}

/** A sentence for each shard that leaves the merged run short of trials. */
export function gapsIn(sources: Part[], merged: Manifest, choice: TrialChoice): string[] {
  const shards = sources.flatMap(({ folder, manifest: { spec } }) =>
    spec.shard ? [{ folder, shard: parseShard(spec.shard) }] : [],
  );
  const lacking = (folder: string, shard: Shard) =>
    merged.cells
      .flatMap((cell) =>
        Object.entries(trialsAskedFor(cell, (items) => shareSize(items, shard))).map(
          ([arm, trials]) => trials - choice.count(folder, cell, arm),
        ),
      )
      .reduce((sum, count) => sum + Math.max(0, count), 0);
  const unfinished = shards.flatMap(({ folder, shard }) => {
    const count = lacking(folder, shard);
    return count > 0 ? `Shard ${shardText(shard)} in ${folder} is unfinished: it lacks ${count} trials.` : [];
  });
  return [...missingShards(merged, shards[0]?.shard.count ?? 0), ...unfinished];
}

/** A model gets its cells only once it is loaded, so one that no shard has reached leaves no pending trials. */
export const lacksModels = ({ spec, models }: Manifest) =>
  Array.isArray(spec.models) &&
  (spec.modelCount ?? new Set(spec.models.flatMap(stagesOf).map((model) => JSON.stringify(model))).size) >
    models.length;
