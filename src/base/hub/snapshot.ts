import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { downloadMissing, isOffline, type RemoteFile } from "../download.js";
import { DocotError } from "../errors.js";
import type { RunOptions } from "../events.js";
import { cachePath } from "../installation.js";
import { readJsonFile, writeJsonFile } from "../json-file.js";
import { getFromHub, type HubRepo, hubUrl, missingOffline } from "./access.js";
import { shareWithStandardCache, standardCommit, standardCopy, standardListing } from "./standard-cache.js";
import { fetchTree, type HubEntry, isCommit, type Scope, type Tree, treeSchema } from "./tree.js";

/** A repository at one commit. Its files need not have been downloaded to `folder` yet. */
export interface Snapshot extends Tree {
  repo: HubRepo;
  subfolders: string[];
  folder: string;
}

const repoPath = ({ type, name }: HubRepo, file: string) =>
  cachePath(type === "model" ? "hub" : "hub-datasets", name, file);

const staysInside = (path: string) => path.split("/").every((name) => !/\\|^\.{0,2}$/.test(name));

/**
 * Offline, a model that only the hub's own tools have downloaded is taken as they would take it. A data set is not: a
 * missing part would go unnoticed.
 */
async function offlineTree(repo: HubRepo, revision: string, scope: Scope, options: RunOptions): Promise<Tree> {
  const commit = isCommit(revision) ? revision : standardCommit(repo, revision);
  if (!commit || !isCommit(commit) || repo.type !== "model" || scope.recursive) throw missingOffline(repo);
  const files = await standardListing(repo, commit, scope.path, options);
  if (!files) throw missingOffline(repo);
  return { commit, files };
}

async function treeOf(repo: HubRepo, revision: string, scope: Scope, options: RunOptions): Promise<Tree> {
  const name = encodeURIComponent(revision) + (scope.recursive ? "+all" : scope.path && `.${scope.path}`);
  const saved = repoPath(repo, `${name}.json`);
  if (existsSync(saved)) return readJsonFile(saved, treeSchema, "Delete the file.");
  if (isOffline(options)) return offlineTree(repo, revision, scope, options);
  const tree = await fetchTree(repo, revision, scope, options);
  writeJsonFile(saved, tree);
  return tree;
}

async function snapshotOf(repo: HubRepo, revision: string, scope: Scope, options: RunOptions): Promise<Snapshot> {
  if (!staysInside(repo.name) || !staysInside(revision))
    throw new DocotError(`hf:${repo.name}@${revision} is not a repository's name.`, "Write hf:<owner>/<name>.");
  const { commit, files } = await treeOf(repo, revision, scope, options);
  const inScope = (path: string) => scope.recursive || posix.dirname(path) === (scope.path || ".");
  const all = (kind: string) => files.filter(({ type, path }) => type === kind && staysInside(path) && inScope(path));
  const subfolders = all("directory").map(({ path }) => path);
  return { repo, commit, files: all("file"), subfolders, folder: repoPath(repo, commit) };
}

/** A model's top folder. A branch is looked up once, so later runs need no network and get the same weights. */
export const hubSnapshot = (name: string, revision: string, options: RunOptions): Promise<Snapshot> =>
  snapshotOf({ type: "model", name }, revision, { path: "" }, options);

/** The same snapshot, listing the files of one of its top-level folders instead. */
export const hubSubfolder = ({ repo, commit }: Snapshot, path: string, options: RunOptions): Promise<Snapshot> =>
  snapshotOf(repo, commit, { path }, options);

/** Whether a file can be had with no network. */
export const isAtHand = ({ repo, commit, folder, files }: Snapshot, path: string): boolean =>
  existsSync(join(folder, path)) || files.some((file) => file.path === path && standardCopy(repo, commit, file));

function remoteFile({ repo, commit }: Snapshot, file: HubEntry, options: RunOptions): RemoteFile {
  const { path, size, oid, lfs } = file;
  const root = `${hubUrl()}/${repo.type === "model" ? "" : "datasets/"}${repo.name}`;
  const url = `${root}/resolve/${commit}/${path.split("/").map(encodeURIComponent).join("/")}`;
  return {
    name: path,
    size,
    label: `${repo.name}/${path}`,
    source: `hf:${repo.name}`,
    request: (headers) => getFromHub(repo, url, options, headers),
    hash: lfs ? createHash("sha256") : createHash("sha1").update(`blob ${size}\0`),
    digest: lfs?.oid ?? oid,
    localCopy: standardCopy(repo, commit, file),
    onLargeDownload: (target) => shareWithStandardCache(repo, commit, file, target),
  };
}

/** Puts the named files in the snapshot's folder: from the standard Hugging Face cache if it has them, else the hub. */
export async function download(snapshot: Snapshot, paths: string[], options: RunOptions): Promise<void> {
  const wanted = new Set(paths);
  const files = snapshot.files.filter(({ path }) => wanted.has(path));
  // Before the folder is locked, which a read-only cache does not allow.
  if (isOffline(options) && !files.every(({ path }) => isAtHand(snapshot, path))) throw missingOffline(snapshot.repo);
  await downloadMissing(
    files.map((file) => remoteFile(snapshot, file, options)),
    snapshot.folder,
    options,
  );
}

/**
 * Lists a whole repository, and gives the paths on disk of the files that `choose` picks from the list. A branch is
 * looked up once, so later calls need no network and get the same files.
 */
export async function hubFiles(
  repo: HubRepo,
  revision: string,
  choose: (files: { path: string; size: number }[]) => string[],
  options: RunOptions,
): Promise<{ commit: string; paths: string[] }> {
  const snapshot = await snapshotOf(repo, revision, { path: "", recursive: true }, options);
  const chosen = choose(snapshot.files);
  await download(snapshot, chosen, options);
  return { commit: snapshot.commit, paths: chosen.map((path) => join(snapshot.folder, path)) };
}
