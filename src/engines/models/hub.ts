import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { downloadMissing, fetchOk, isOffline, MissingOffline, RETRY } from "../../base/download.js";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { cachePath } from "../../base/home.js";
import { readJsonFile, writeJsonFile } from "../../base/json-file.js";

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
  subfolders: string[];
  folder: string;
}

function refuseIfOffline(repo: string, options: RunOptions): void {
  if (isOffline(options))
    throw new MissingOffline(`hf:${repo}`, "Run once with a network, or copy that folder from a machine that has.");
}

const accessRemedy = (repo: string) =>
  process.env.HF_TOKEN
    ? `Check the name hf:${repo}, and that the account of HF_TOKEN has been granted access on the model's page.`
    : `Check the name hf:${repo}; a gated or private model needs HF_TOKEN.`;

async function get(
  repo: string,
  path: string,
  options: RunOptions,
  headers: Record<string, string> = {},
): Promise<Response> {
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  refuseIfOffline(repo, options);
  const url = `${(HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "")}/${path}`;
  return fetchOk(
    url,
    { signal: options.signal, headers: { ...headers, ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }) } },
    (status) => (status && [401, 403, 404].includes(status) ? accessRemedy(repo) : RETRY),
  );
}

function saveListing(file: string, repo: string, listed: unknown): void {
  const listing = listingSchema.safeParse(listed);
  if (!listing.success)
    throw new DocotError(`The list of files in hf:${repo} makes no sense.`, "Check HF_ENDPOINT and any proxy.");
  // Once saved, such a list would fail every later download, whatever the token.
  if (listing.data.files.some(({ lfs }) => lfs && !/^[0-9a-f]{64}$/.test(lfs.oid)))
    throw new DocotError(`hf:${repo} hides the checksums of its files.`, accessRemedy(repo));
  writeJsonFile(file, listing.data);
}

const isPlainName = (name: string) => !/[\\/]|^\.\.?$/.test(name);

/** A repository's files at one commit. A branch is looked up once, so later runs need no network and get the same weights. */
export async function hubSnapshot(repo: string, revision: string, options: RunOptions): Promise<Snapshot> {
  const listingFile = cachePath("hub", repo, `${revision}.json`);
  if (!existsSync(listingFile)) {
    const json = async (path: string) =>
      (await get(repo, `api/models/${repo}/${path}`, options)).json().catch(() => ({}));
    const commit = /^[0-9a-f]{40}$/.test(revision)
      ? revision
      : ((await json(`revision/${revision}`)) as { sha?: string }).sha;
    saveListing(listingFile, repo, { commit, files: commit && (await json(`tree/${commit}`)) });
  }
  const { commit, files } = readJsonFile(listingFile, listingSchema, "Delete the file.");
  const topLevel = (kind: string) => files.filter(({ type, path }) => type === kind && isPlainName(path));
  const subfolders = topLevel("directory").map(({ path }) => path);
  return { repo, commit, files: topLevel("file"), subfolders, folder: cachePath("hub", repo, commit) };
}

/** The same snapshot, listing the files of one of its top-level folders instead. */
export async function hubSubfolder(snapshot: Snapshot, name: string, options: RunOptions): Promise<Snapshot> {
  const { repo, commit } = snapshot;
  const listingFile = cachePath("hub", repo, `${commit}.${name}.json`);
  if (!existsSync(listingFile)) {
    const listed = await get(repo, `api/models/${repo}/tree/${commit}/${encodeURIComponent(name)}`, options);
    saveListing(listingFile, repo, { commit, files: await listed.json().catch(() => ({})) });
  }
  const { files } = readJsonFile(listingFile, listingSchema, "Delete the file.");
  const isInside = (path: string) => path.startsWith(`${name}/`) && isPlainName(path.slice(name.length + 1));
  return { ...snapshot, files: files.filter(({ type, path }) => type === "file" && isInside(path)) };
}

/** Downloads whichever of the named files are missing. */
export async function download(snapshot: Snapshot, names: string[], options: RunOptions): Promise<void> {
  const { repo, commit, folder } = snapshot;
  const files = snapshot.files
    .filter(({ path }) => names.includes(path) && !existsSync(join(folder, path)))
    .map(({ path, size, oid, lfs }) => ({
      name: path,
      size,
      label: `${repo}/${path}`,
      source: `hf:${repo}`,
      request: (headers: Record<string, string>) =>
        get(repo, `${repo}/resolve/${commit}/${path.split("/").map(encodeURIComponent).join("/")}`, options, headers),
      hash: lfs ? createHash("sha256") : createHash("sha1").update(`blob ${size}\0`),
      digest: lfs?.oid ?? oid,
    }));
  // Before the folder is locked, which a read-only cache does not allow.
  if (files.length > 0) refuseIfOffline(repo, options);
  await downloadMissing(files, folder, options);
}
