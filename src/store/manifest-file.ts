import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { DocotError, messageOf } from "../base/errors.js";
import { readJsonFile, writeJsonFile } from "../base/json-file.js";
import { confirmLock } from "../base/lock.js";
import { FORMAT, type Manifest, manifestSchema } from "./manifest.js";
import { migratedManifest } from "./migrations.js";

export const MANIFEST_FILE = "manifest.json";
export const PAGE_FILE = "report.html";
export const METRICS_FILE = "metrics.jsonl";

export function readManifest(folder: string): Manifest {
  const file = join(folder, MANIFEST_FILE);
  if (!existsSync(file)) {
    throw new DocotError(
      `${folder} is not a run folder: it has no ${MANIFEST_FILE}.`,
      "Give the folder that `docot run` or `docot import` wrote.",
    );
  }
  const remedy = "Restore the file from a copy.";
  const { format } = readJsonFile(file, z.object({ format: z.int() }), remedy);
  if (format > FORMAT)
    throw new DocotError(`${file} has format ${format}, and this docot reads up to ${FORMAT}.`, "Upgrade docot.");
  const manifest = readJsonFile(file, manifestSchema, remedy);
  return format < FORMAT ? migratedManifest(manifest) : manifest;
}

/** This comes before any new trial, so it also removes the page, which would be stale if the work were cut short. */
export function writeManifest(
  folder: string,
  manifest: Partial<Manifest> & Pick<Manifest, "spec" | "models" | "cells" | "history">,
  { keepPage = false } = {},
): void {
  const file = join(folder, MANIFEST_FILE);
  confirmLock(folder);
  try {
    if (!keepPage && statSync(join(folder, PAGE_FILE), { throwIfNoEntry: false })?.isFile())
      rmSync(join(folder, PAGE_FILE));
    // There is one writer, and with one name a killed write leaves nothing behind for long.
    writeJsonFile(file, { ...manifest, format: FORMAT }, `${file}.part`);
  } catch (error) {
    throw new DocotError(
      `Cannot write ${file}: ${messageOf(error)}.`,
      "Make room, and run the same command to resume.",
    );
  }
}
