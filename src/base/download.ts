import type { Hash } from "node:crypto";
import {
  copyFileSync,
  createWriteStream,
  existsSync,
  linkSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { DocotError, messageOf } from "./errors.js";
import type { RunOptions } from "./events.js";
import { digestFile } from "./file-hash.js";
import { cachePath } from "./installation.js";
import { acquireLock, settleLock } from "./lock.js";
import { backOff, RETRY_POLICY } from "./retry.js";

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
  /** A file on this machine that may be the same, and is used if it is. */
  localCopy?: string;
  onLargeDownload?(path: string): void;
}

/** From this size a download shows its progress, and is worth sharing with another cache. */
const LARGE_BYTES = 2 ** 24;
const MOST_FRUITLESS_TRIES = 3;
export const RETRY = "Check the connection and run the same command again; a download goes on where it stopped.";

export const isSwitchedOn = (variable: string) => /^(1|true|yes|on)$/i.test(process.env[variable] ?? "");
export const isOffline = ({ offline }: RunOptions) => offline || isSwitchedOn("HF_HUB_OFFLINE");

/** Something that an offline run needs, and the cache lacks. */
export class MissingOffline extends DocotError {
  constructor(what: string, remedy: string) {
    super(`${what} is not in ${cachePath()}, and --offline or HF_HUB_OFFLINE is set.`, remedy);
  }
}

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** Adds what one request brings. Gives the reason if the connection broke. */
async function fetchRest(file: RemoteFile, part: string, { onEvent, signal }: RunOptions): Promise<string | undefined> {
  const have = sizeOf(part);
  if (have >= file.size && existsSync(part)) return undefined;
  const response = await file.request(have ? { range: `bytes=${have}-` } : {});
  const resumed = response.status === 206;
  let done = resumed ? have : 0;
  let broke: string | undefined;
  async function* counted() {
    try {
      for await (const chunk of response.body ?? []) {
        done += chunk.length;
        if (file.size >= LARGE_BYTES)
          onEvent?.({ type: "progress", label: `Downloading ${file.label}`, unit: "bytes", done, total: file.size });
        yield chunk;
      }
    } catch (error) {
      // Thrown, it would cut off the writes that are under way.
      broke = messageOf(error);
    }
  }
  await pipeline(counted, createWriteStream(part, { flags: resumed ? "a" : "w" })).catch((error) => {
    throw new DocotError(
      `Cannot write ${part}: ${messageOf(error)}.`,
      "Make room, or set DOCOT_HOME to a folder that has some; a download goes on where it stopped.",
    );
  });
  signal?.throwIfAborted();
  return broke;
}

/** A broken download goes on by itself for as long as it gains ground. */
async function fetchWhole(file: RemoteFile, target: string, options: RunOptions): Promise<void> {
  const part = `${target}.part`;
  for (let most = sizeOf(part), fruitless = 0; ; ) {
    const broke = await fetchRest(file, part, options);
    if (!broke) break;
    fruitless = sizeOf(part) > most ? 0 : fruitless + 1;
    most = Math.max(most, sizeOf(part));
    if (fruitless === MOST_FRUITLESS_TRIES)
      throw new DocotError(`The download of ${file.name} to ${dirname(part)} stopped: ${broke}.`, RETRY);
    if (fruitless > 0) await backOff(RETRY_POLICY, fruitless, 0, options.signal);
  }
  if (!(await isIntact(file, part, options))) {
    rmSync(part);
    throw new DocotError(
      `The download of ${file.name} from ${file.source} has the wrong checksum.`,
      "Run the same command to fetch it anew.",
    );
  }
  renameSync(part, target);
  if (file.size >= LARGE_BYTES) file.onLargeDownload?.(target);
}

const isIntact = async (file: RemoteFile, path: string, options: RunOptions) =>
  (await digestFile(path, file.hash.copy(), options)) === file.digest;

function link(source: string, target: string): void {
  try {
    linkSync(source, target);
  } catch {
    // Another disk, or another user's file.
    symlinkSync(source, target);
  }
}

/** A small file is copied, since people edit a config.json where it lies. */
async function tookLocalCopy(file: RemoteFile, target: string, options: RunOptions): Promise<boolean> {
  if (!file.localCopy) return false;
  const source = realpathSync(file.localCopy);
  // One that cannot be read is of as little use as one that has been changed.
  if (!(await isIntact(file, source, options).catch(() => options.signal?.throwIfAborted()))) {
    options.onEvent?.({ type: "notice", message: `${source} is not an exact copy of ${file.label}, and is not used.` });
    return false;
  }
  const temporary = `${target}.copy`;
  rmSync(temporary, { force: true });
  (file.size >= LARGE_BYTES ? link : copyFileSync)(source, temporary);
  renameSync(temporary, target);
  rmSync(`${target}.part`, { force: true });
  return true;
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
      mkdirSync(dirname(target), { recursive: true });
      if (!(await tookLocalCopy(file, target, options))) await fetchWhole(file, target, options);
    }
  } finally {
    release();
  }
}
