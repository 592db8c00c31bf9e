import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { downloadMissing, isOffline, MissingOffline } from "../../base/download.js";
import type { RunOptions } from "../../base/events.js";
import { fetchOk } from "../../base/fetch.js";
import { getFromHub, hubUrl } from "../../base/hub/access.js";
import { expandHome } from "../../base/installation.js";
import type { DatasetFile } from "./benchmarks.js";
import { addToCache, cachedPath, isCached } from "./cache.js";
import { addressOf, datasetNamed } from "./datasets.js";
import { localCopies } from "./local-copies.js";

export interface PullOptions extends RunOptions {
  /** A file, or a folder to search, in place of the network. */
  from?: string;
}

export function showLicence(name: string, { onEvent }: RunOptions): void {
  const dataset = datasetNamed(name);
  onEvent?.({ type: "notice", message: `${dataset.credit}, from ${addressOf(dataset)}. Licence: ${dataset.licence}.` });
}

export async function downloadFile(name: string, file: DatasetFile, options: RunOptions): Promise<void> {
  const remedy = `Run "docot pull ${name}" with a network, or "docot pull ${name} --from FILE_OR_FOLDER" on a copy.`;
  const { repository, commit, onHub } = datasetNamed(name);
  const base = (process.env.DOCOT_DATA_ENDPOINT || "https://raw.githubusercontent.com").replace(/\/$/, "");
  const url = `${onHub ? `${hubUrl()}/datasets/${repository}/resolve` : `${base}/${repository}`}/${commit}/${file.path}`;
  if (isOffline(options)) throw new MissingOffline(url, remedy);
  const target = cachedPath(name, file);
  const remote = {
    name: basename(target),
    size: file.bytes,
    label: `${name}/${basename(target)}`,
    source: repository,
    request: (headers: Record<string, string>) =>
      onHub
        ? getFromHub({ type: "dataset", name: repository }, url, options, headers)
        : fetchOk(url, headers, () => remedy, options),
    hash: createHash("sha256"),
    digest: file.sha256,
  };
  // A damaged copy would pass for a finished download.
  rmSync(target, { force: true });
  await downloadMissing([remote], dirname(target), options);
}

/** Puts a data set's files in the cache, and gives the paths of those that it then holds. */
export async function pullDataset(name: string, { from, ...options }: PullOptions = {}): Promise<string[]> {
  const dataset = datasetNamed(name);
  const missing = () => dataset.files.filter((file) => !isCached(name, file));
  showLicence(name, options);
  if (from === undefined) for (const file of missing()) await downloadFile(name, file, options);
  else for (const [file, bytes] of localCopies(dataset, expandHome(from))) addToCache(name, file, bytes);

  const stillMissing = missing();
  for (const { path, role } of stillMissing) {
    const message = `${name} still lacks ${path}, which holds its ${role}. Add it with "docot pull ${name} --from FILE".`;
    options.onEvent?.({ type: "notice", message });
  }
  return dataset.files.filter((file) => !stillMissing.includes(file)).map((file) => cachedPath(name, file));
}
