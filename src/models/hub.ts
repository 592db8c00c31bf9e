import { createHash } from "node:crypto";
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { DocotError, messageOf } from "../errors.js";
import type { RunOptions } from "../events.js";
import { readJsonFile, writeJsonFile } from "../json-file.js";
import { acquireLock } from "../lock.js";
import { digestFile } from "./file-hash.js";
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

const SHOW_PROGRESS_FROM_BYTES = 2 ** 24;
const RETRY = "Check the connection and run the same command again; a download goes on where it stopped.";

async function get(
  repo: string,
  path: string,
  signal?: AbortSignal,
  headers: Record<string, string> = {},
): Promise<Response> {
  const { HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE = "" } = process.env;
  if (/^(1|true|yes|on)$/i.test(HF_HUB_OFFLINE)) {
    throw new DocotError(
      `hf:${repo} is not in ${cachePath()}, and HF_HUB_OFFLINE is set.`,
      "Run once with a network, or copy that folder from a machine that has.",
    );
  }
  const url = `${(HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "")}/${path}`;
  const response = await fetch(url, {
    signal,
    headers: { ...headers, ...(HF_TOKEN && { authorization: `Bearer ${HF_TOKEN}` }) },
  }).catch((error) => {
    throw new DocotError(`Cannot reach ${url}: ${messageOf(error)}.`, RETRY);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  const refused = [401, 403, 404].includes(response.status);
  throw new DocotError(
    `${url} answered HTTP ${response.status}.`,
    refused ? `Check the name hf:${repo}; a gated or private model needs HF_TOKEN.` : RETRY,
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

async function fetchRest(
  snapshot: Snapshot,
  file: z.infer<typeof entrySchema>,
  part: string,
  { onEvent, signal }: RunOptions,
) {
  const { repo, commit } = snapshot;
  const have = statSync(part, { throwIfNoEntry: false })?.size ?? 0;
  if (have >= file.size && existsSync(part)) return;
  const response = await get(
    repo,
    `${repo}/resolve/${commit}/${encodeURIComponent(file.path)}`,
    signal,
    have ? { range: `bytes=${have}-` } : {},
  );
  const resumed = response.status === 206;
  let done = resumed ? have : 0;
  async function* counted() {
    for await (const chunk of response.body ?? []) {
      done += chunk.length;
      if (file.size >= SHOW_PROGRESS_FROM_BYTES)
        onEvent?.({
          type: "progress",
          label: `Downloading ${repo}/${file.path}`,
          unit: "bytes",
          done,
          total: file.size,
        });
      yield chunk;
    }
  }
  await pipeline(counted, createWriteStream(part, { flags: resumed ? "a" : "w" })).catch((error) => {
    throw new DocotError(`The download of ${file.path} to ${snapshot.folder} stopped: ${messageOf(error)}.`, RETRY);
  });
}

/** Downloads whichever of the named files are missing. A file gets its name only once its checksum is right. */
export async function download(snapshot: Snapshot, names: string[], options: RunOptions): Promise<void> {
  const missing = snapshot.files.filter(({ path }) => names.includes(path) && !existsSync(join(snapshot.folder, path)));
  if (missing.length === 0) return;
  mkdirSync(snapshot.folder, { recursive: true });
  const release = acquireLock(snapshot.folder);
  try {
    for (const file of missing) {
      const target = join(snapshot.folder, file.path);
      const part = `${target}.part`;
      await fetchRest(snapshot, file, part, options);
      const hash = file.lfs ? createHash("sha256") : createHash("sha1").update(`blob ${file.size}\0`);
      if ((await digestFile(part, hash, options)) !== (file.lfs ?? file).oid) {
        rmSync(part);
        throw new DocotError(
          `The download of ${file.path} from hf:${snapshot.repo} has the wrong checksum.`,
          "Run the same command to fetch it anew.",
        );
      }
      renameSync(part, target);
    }
  } finally {
    release();
  }
}
