import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { cachePath } from "../../base/installation.js";
import type { DatasetFile } from "./benchmarks.js";
import { datasetNamed } from "./datasets.js";

/** Each file has a folder, and so a lock, of its own: items and demonstrations can be fetched at once. */
export const cachedPath = (name: string, { role, path }: DatasetFile) =>
  cachePath("data", ...name.split(":"), datasetNamed(name).commit, role, basename(path));

export const isContentOf = (file: DatasetFile, bytes: Buffer) =>
  bytes.length === file.bytes && createHash("sha256").update(bytes).digest("hex") === file.sha256;

/** The files are small enough to check at each use, so one that was edited is never taken for the data set. */
export function isCached(name: string, file: DatasetFile): boolean {
  const path = cachedPath(name, file);
  return existsSync(path) && isContentOf(file, readFileSync(path));
}

export function addToCache(name: string, file: DatasetFile, bytes: Buffer): void {
  const path = cachedPath(name, file);
  const temporary = `${path}.${randomUUID()}.part`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(temporary, bytes);
  renameSync(temporary, path);
}

/** The path of a data set's file, if the cache has it. */
export function datasetFile(name: string, role: DatasetFile["role"]): string | undefined {
  const file = datasetNamed(name).files.find((file) => file.role === role);
  return file && isCached(name, file) ? cachedPath(name, file) : undefined;
}
