import { existsSync } from "node:fs";
import { z } from "zod";
import { isOffline } from "../../base/download.js";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { getFromHub, hubUrl } from "../../base/hub/access.js";
import { hubSnapshot, type Snapshot } from "../../base/hub/snapshot.js";
import { readJsonFile, writeJsonFile } from "../../base/json-file.js";
import { parseJson } from "../../base/parse-json.js";
import { CHECKPOINT_FILE, PYTORCH_WEIGHTS } from "./choose-files.js";

/** The hub's own account. Anyone else's pull request could hold any weights. */
const CONVERTER = "SFconvertbot";
const discussions = z.object({
  discussions: z.array(
    z.object({ num: z.int(), isPullRequest: z.boolean(), author: z.object({ name: z.string() }).nullish() }),
  ),
});

async function offeredRevisions({ repo }: Snapshot, options: RunOptions): Promise<string[]> {
  const url = `${hubUrl()}/api/models/${repo.name}/discussions?type=pull_request&status=open&author=${CONVERTER}`;
  const answer = await getFromHub(repo, url, options).catch((error) => {
    // A mirror may serve no discussions.
    if (!(error instanceof DocotError)) throw error;
  });
  const listed =
    discussions.safeParse(
      await answer
        ?.text()
        .then(parseJson)
        .catch(() => undefined),
    ).data?.discussions ?? [];
  return listed
    .filter(({ isPullRequest, author }) => isPullRequest && author?.name === CONVERTER)
    .map(({ num }) => `refs/pr/${num}`);
}

/** The checksums of all that the model is made of, but for safetensors. */
const madeOf = ({ files }: Snapshot) =>
  files
    .filter(({ path }) => PYTORCH_WEIGHTS.test(path) || (CHECKPOINT_FILE.test(path) && !path.includes("safetensors")))
    .map(({ path, oid }) => `${path} ${oid}`)
    .sort()
    .join();

/** For a repository with only .bin weights: the hub's conversion of those very files, if it has made one. */
export async function convertedRevision(original: Snapshot, options: RunOptions): Promise<Snapshot | undefined> {
  const { name } = original.repo;
  const note = `${original.folder}.converted.json`;
  if (existsSync(note)) return hubSnapshot(name, readJsonFile(note, z.string(), "Delete the file."), options);
  if (isOffline(options)) return undefined;
  for (const revision of await offeredRevisions(original, options)) {
    const converted = await hubSnapshot(name, revision, options);
    if (madeOf(converted) !== madeOf(original)) continue;
    writeJsonFile(note, revision);
    const message = `hf:${name} has only .bin weights, so docot uses the hub's conversion of them to safetensors (${revision}).`;
    options.onEvent?.({ type: "notice", message });
    return converted;
  }
  return undefined;
}
