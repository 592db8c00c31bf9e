import type { Hash } from "node:crypto";
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { DocotError, messageOf } from "./errors.js";
import type { RunOptions } from "./events.js";
import { digestFile } from "./file-hash.js";
import { cachePath } from "./home.js";
import { acquireLock, settleLock } from "./lock.js";

export interface RemoteFile {
  name: string;
  size: number;
  /** Names the file in a progress bar. */
  label: string;
  /** Names the file's repository in an error. */
  source: string;
  /** The host's own code adds the address and any token, so that no token can reach another host. */
  request(headers: Record<string, string>): Promise<Response>;
  /** Gives `digest` once it has been fed the right content. */
  hash: Hash;
  digest: string;
}

const SHOW_PROGRESS_FROM_BYTES = 2 ** 24;
export const RETRY = "Check the connection and run the same command again; a download goes on where it stopped.";

export const isOffline = ({ offline }: RunOptions) =>
  offline || /^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? "");

/** Something that an offline run needs, and the cache lacks. */
export class MissingOffline extends DocotError {
  constructor(what: string, remedy: string) {
    super(`${what} is not in ${cachePath()}, and --offline or HF_HUB_OFFLINE is set.`, remedy);
  }
}

/** `remedy` gets the HTTP status, if there was an answer at all. */
export async function fetchOk(url: string, init: RequestInit, remedy: (status?: number) => string): Promise<Response> {
  const response = await fetch(url, init).catch((error) => {
    throw new DocotError(`Cannot reach ${url}: ${messageOf(error)}.`, remedy());
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new DocotError(`${url} answered HTTP ${response.status}.`, remedy(response.status));
}

async function fetchRest(file: RemoteFile, part: string, { onEvent }: RunOptions) {
  const have = statSync(part, { throwIfNoEntry: false })?.size ?? 0;
  if (have >= file.size && existsSync(part)) return;
  const response = await file.request(have ? { range: `bytes=${have}-` } : {});
  const resumed = response.status === 206;
  let done = resumed ? have : 0;
  async function* counted() {
    for await (const chunk of response.body ?? []) {
      done += chunk.length;
      if (file.size >= SHOW_PROGRESS_FROM_BYTES)
        onEvent?.({ type: "progress", label: `Downloading ${file.label}`, unit: "bytes", done, total: file.size });
      yield chunk;
    }
  }
  await pipeline(counted, createWriteStream(part, { flags: resumed ? "a" : "w" })).catch((error) => {
    throw new DocotError(`The download of ${file.name} to ${dirname(part)} stopped: ${messageOf(error)}.`, RETRY);
  });
}

/** Downloads whichever files the folder lacks. A file gets its name only once its checksum is right. */
export async function downloadMissing(files: RemoteFile[], folder: string, options: RunOptions): Promise<void> {
  const missing = files.filter(({ name }) => !existsSync(join(folder, name)));
  if (missing.length === 0) return;
  mkdirSync(folder, { recursive: true });
  await settleLock(folder, options);
  const release = acquireLock(folder);
  try {
    for (const file of missing) {
      const target = join(folder, file.name);
      const part = `${target}.part`;
      mkdirSync(dirname(target), { recursive: true });
      await fetchRest(file, part, options);
      if ((await digestFile(part, file.hash, options)) !== file.digest) {
        rmSync(part);
        throw new DocotError(
          `The download of ${file.name} from ${file.source} has the wrong checksum.`,
          "Run the same command to fetch it anew.",
        );
      }
      renameSync(part, target);
    }
  } finally {
    release();
  }
}
