import { z } from "zod";
import { DocotError } from "../errors.js";
import type { RunOptions } from "../events.js";
import { parseJson } from "../parse-json.js";
import { accessRemedy, getFromHub, type HubRepo, hubUrl } from "./access.js";

const entrySchema = z.object({
  type: z.string(),
  path: z.string(),
  size: z.number(),
  /** The git blob's SHA-1. */
  oid: z.string(),
  /** For a large file, whose `oid` here is its SHA-256. */
  lfs: z.object({ oid: z.string() }).nullish(),
});
export type HubEntry = z.infer<typeof entrySchema>;

const COMMIT = /^[0-9a-f]{40}$/;
export const isCommit = (revision: string) => COMMIT.test(revision);

export const treeSchema = z.object({ commit: z.string().regex(COMMIT), files: z.array(entrySchema) });
export type Tree = z.infer<typeof treeSchema>;

/** Which of a repository's files to list: one folder ("" is the top), or all. */
export interface Scope {
  path: string;
  recursive?: boolean;
}

async function askTree(repo: HubRepo, revision: string, scope: Scope, options: RunOptions): Promise<Tree> {
  const fetch = (url: unknown) => getFromHub(repo, String(url), options);
  const about = `${hubUrl()}/api/${repo.type}s/${repo.name}/revision/${encodeURIComponent(revision)}`;
  const { sha } = isCommit(revision)
    ? { sha: revision }
    : (parseJson(await (await fetch(about)).text()) as { sha: unknown });
  const commit = treeSchema.shape.commit.parse(sha);
  const { listFiles } = await import("@huggingface/hub");
  const files: HubEntry[] = [];
  for await (const entry of listFiles({ repo, revision: commit, ...scope, hubUrl: hubUrl(), fetch }))
    files.push(entrySchema.parse(entry));
  return { commit, files };
}

/** Asks the hub which commit a revision stands for, and for its files, page by page. */
export async function fetchTree(repo: HubRepo, revision: string, scope: Scope, options: RunOptions): Promise<Tree> {
  const tree = await askTree(repo, revision, scope, options).catch((error) => {
    if (error instanceof DocotError || options.signal?.aborted) throw error;
    throw new DocotError(`The list of files in hf:${repo.name} makes no sense.`, "Check HF_ENDPOINT and any proxy.");
  });
  // Once saved, such a list would fail every later download, whatever the token.
  if (tree.files.some(({ lfs }) => lfs && !/^[0-9a-f]{64}$/.test(lfs.oid)))
    throw new DocotError(`hf:${repo.name} hides the checksums of its files.`, accessRemedy(repo));
  return tree;
}
