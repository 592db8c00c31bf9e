import {
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { basename, dirname, join, posix, relative, resolve } from "node:path";
import type { RunOptions } from "../events.js";
import { fileSha256 } from "../file-hash.js";
import { expandHome } from "../installation.js";
import { type HubRepo, hubHome } from "./access.js";
import type { HubEntry } from "./tree.js";

// The cache that huggingface_hub, transformers and vLLM share: blobs/<checksum> holds a file's content,
// snapshots/<commit>/<path> links to it, and refs/<branch> holds a commit.

const cacheFolder = () =>
  resolve(expandHome(process.env.HF_HUB_CACHE || process.env.HUGGINGFACE_HUB_CACHE || join(hubHome(), "hub")));

const repoPath = ({ type, name }: HubRepo, ...parts: string[]) =>
  join(cacheFolder(), `${type}s--${name.replaceAll("/", "--")}`, ...parts);

function placesOf(repo: HubRepo, commit: string, { path, oid, lfs }: HubEntry) {
  return { blob: repoPath(repo, "blobs", lfs?.oid ?? oid), link: repoPath(repo, "snapshots", commit, path) };
}

/** Where the standard cache has a file. Its content has not been checked. */
export const standardCopy = (repo: HubRepo, commit: string, file: HubEntry): string | undefined =>
  Object.values(placesOf(repo, commit, file)).find((path) => existsSync(path));

/** Spares the hub's own tools a second download, if they are in use here. A hard link takes no room. */
export function shareWithStandardCache(repo: HubRepo, commit: string, file: HubEntry, downloaded: string): void {
  const { blob, link } = placesOf(repo, commit, file);
  try {
    if (statSync(cacheFolder()).dev !== statSync(downloaded).dev) return;
    for (const path of [blob, link]) mkdirSync(dirname(path), { recursive: true });
    linkSync(downloaded, blob);
    symlinkSync(relative(dirname(link), blob), link);
  } catch {
    // There is no such cache, or it is read-only, or it has the file.
  }
}

/** The commit that a branch or tag stood for when the hub's own tools last looked. */
export function standardCommit(repo: HubRepo, revision: string): string | undefined {
  const ref = repoPath(repo, "refs", revision);
  return existsSync(ref) ? readFileSync(ref, "utf8").trim() : undefined;
}

/** Lists one folder as the hub would, but only as far as it has been downloaded. */
export async function standardListing(repo: HubRepo, commit: string, folder: string, options: RunOptions) {
  const root = repoPath(repo, "snapshots", commit);
  if (!existsSync(join(root, folder))) return undefined;
  const entries: HubEntry[] = [];
  for (const name of readdirSync(join(root, folder))) {
    const path = posix.join(folder, name);
    const file = join(root, path);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) entries.push({ type: "directory", path, size: 0, oid: "" });
    if (!stats?.isFile()) continue;
    // Where links are not allowed, as often on Windows, a snapshot holds the files themselves.
    const blob = lstatSync(file).isSymbolicLink() ? basename(readlinkSync(file)) : "";
    const oid = /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(blob) ? blob : await fileSha256(file, options);
    entries.push({ type: "file", path, size: stats.size, oid, ...(oid.length === 64 && { lfs: { oid } }) });
  }
  return entries;
}
