import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { z } from "zod";
import { downloadMissing, fetchOk, isOffline, RETRY } from "../download.js";
import { DocotError } from "../errors.js";
import type { RunOptions } from "../events.js";
import { readJsonFile, writeJsonFile } from "../json-file.js";
import { cachePath } from "./home.js";

const entrySchema = z.object({
  type: z.string(),
  path: z.string(),
  size: z.number(),
  /** The git blob's SHA-1. */
  oid: z.string(),
  lfs: z.object({ oid: z.string() }).nullish(),
});
const listingSchema = z.object({ commit: z.string().regex(/^[0-9a-f]{40}$/), files: z.array(entrySchema) });

export interface Snapshot extends z.infer<typeof listingSchema> {
  repo: string;
  folder: string;
}

async function get(
  repo: string,
  path: string,
  signal?: AbortSignal,
  headers: Record<string, string> = {},
): Promise<Response> {
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  if (isOffline()) {
    throw new DocotError(
      `hf:${repo} is not in ${cachePath()}, and HF_HUB_OFFLINE is set.`,
      "Run once with a network, or copy that folder from a machine that has.",
    );
  }
  const url = `${(HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "")}/${path}`;
  return fetchOk(
    url,
    { signal, headers: { ...headers, ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }) } },
    (status) =>
      status && [401, 403, 404].includes(status)
        ? `Check the name hf:${repo}; a gated or private model needs HF_TOKEN.`
        : RETRY,
  );
}

/** A repository's files at one commit. A branch is looked up once, so later runs need no network and get the same weights. */
export async function hubSnapshot(repo: string, revision: string, { signal }: RunOptions): Promise<Snapshot> {
  const listingFile = cachePath("hub", repo, `${revision}.json`);
  if (!existsSync(listingFile)) {
    const json = async (path: string) =>
      (await get(repo, `api/models/${repo}/${path}`, signal)).json().catch(() => ({}));
    const commit = /^[0-9a-f]{40}$/.test(revision)
      ? revision
      : ((await json(`revision/${revision}`)) as { sha?: string }).sha;
    const listing = listingSchema.safeParse({ commit, files: commit && (await json(`tree/${commit}`)) });
    if (!listing.success)
      throw new DocotError(`The list of files in hf:${repo} makes no sense.`, "Check HF_ENDPOINT and any proxy.");
    writeJsonFile(listingFile, listing.data);
  }
  const { commit, files } = readJsonFile(listingFile, listingSchema, "Delete the file.");
  const topLevel = files.filter(({ type, path }) => type === "file" && !/[\\/]/.test(path));
  return { repo, commit, files: topLevel, folder: cachePath("hub", repo, commit) };
}

/** Downloads whichever of the named files are missing. */
export async function download(snapshot: Snapshot, names: string[], options: RunOptions): Promise<void> {
  const { repo, commit, folder } = snapshot;
  const files = snapshot.files
    .filter(({ path }) => names.includes(path))
    .map(({ path, size, oid, lfs }) => ({
      name: path,
      size,
      label: `${repo}/${path}`,
      source: `hf:${repo}`,
      request: (headers: Record<string, string>) =>
        get(repo, `${repo}/resolve/${commit}/${encodeURIComponent(path)}`, options.signal, headers),
      hash: lfs ? createHash("sha256") : createHash("sha1").update(`blob ${size}\0`),
      digest: lfs?.oid ?? oid,
    }));
  await downloadMissing(files, folder, options);
}
