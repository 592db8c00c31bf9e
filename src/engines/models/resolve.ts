import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { codeOf, DocotError, messageOf } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { fileSha256 } from "../../base/file-hash.js";
import { cachePath } from "../../base/home.js";
import { download, type Snapshot } from "../../base/hub/snapshot.js";
import type { Weights } from "../llama/engine.js";
import { baseOf, explainBaseFailure } from "./adapter/base.js";
import { resolveAdapter } from "./adapter/resolve.js";
import { type Checkpoint, conversionPath } from "./conversion-cache.js";
import { readConfig } from "./convert/config.js";
import { checkConvertible, convertCheckpoint } from "./convert/convert.js";
import { checkGguf } from "./gguf-check.js";
import { type ModelFiles, modelFiles } from "./model-files.js";
import type { ModelReference } from "./reference.js";

/** Small files first, to refuse what cannot be converted before downloading gigabytes of it. */
async function downloadCheckpoint(snapshot: Snapshot, files: string[], options: RunOptions): Promise<void> {
  if (files.every((file) => existsSync(join(snapshot.folder, file)))) return;
  await download(snapshot, ["config.json"], options);
  readConfig(snapshot.folder);
  const smallFiles = files.filter((file) => !file.endsWith(".safetensors"));
  await download(snapshot, smallFiles, options);
  await checkConvertible(snapshot.folder, files);
  await download(snapshot, files, options);
}

async function converted(checkpoint: Checkpoint, options: RunOptions): Promise<string> {
  const { folder, files, quant, snapshot } = checkpoint;
  const target = await conversionPath(checkpoint, options);
  if (existsSync(target)) return target;
  if (snapshot) await downloadCheckpoint(snapshot, files, options);
  await convertCheckpoint(folder, quant, target, options);
  return target;
}

async function ggufPaths(model: ModelFiles, options: RunOptions): Promise<string[]> {
  if (model.kind === "checkpoint") return [await converted(model, options)];
  if (model.kind === "adapter") throw new DocotError("It is an adapter too.", "Merge it into its own base first.");
  if (model.snapshot) await download(model.snapshot, model.files, options);
  return model.files.map((file) => join(model.folder, file));
}

function explainWriteFailure(error: unknown): never {
  const code = codeOf(error) ?? "";
  const inCache = (error as NodeJS.ErrnoException).path?.startsWith(cachePath());
  if (!["ENOSPC", "EDQUOT"].includes(code) && !(inCache && ["EROFS", "EACCES", "EPERM"].includes(code))) throw error;
  throw new DocotError(
    `Cannot put the model in ${cachePath()}: ${messageOf(error)}.`,
    "Set DOCOT_HOME to a folder that can be written and has room.",
  );
}

/** A split GGUF has the hash of its parts' hashes, one a line. */
async function wholeModel(model: ModelFiles, options: RunOptions): Promise<Weights> {
  const paths = await ggufPaths(model, options);
  for (const path of paths) checkGguf(path);
  const hashes: string[] = [];
  for (const path of paths) hashes.push(await fileSha256(path, options));
  const lines = hashes.map((hash) => `${hash}\n`).join("");
  const sha256 = paths.length === 1 ? (hashes[0] as string) : createHash("sha256").update(lines).digest("hex");
  return { path: paths[0] as string, sha256 };
}

async function weightsOf(reference: ModelReference, options: RunOptions): Promise<Weights> {
  const model = await modelFiles(reference, options);
  // Only its header tells whether a GGUF is an adapter.
  if (model.kind === "gguf" && model.snapshot) await download(model.snapshot, model.files, options);
  const base = await baseOf(model, reference, options);
  if (!base) return wholeModel(model, options);
  const weights = await modelFiles(base, options)
    .then((files) => wholeModel(files, options))
    .catch(explainBaseFailure(reference, base));
  return { ...weights, adapter: await resolveAdapter(model, { ...weights, name: base.name }, options) };
}

/** A model's GGUF, or an adapter's and its base's, downloaded and converted if need be. */
export const resolveWeights = (reference: ModelReference, options: RunOptions = {}): Promise<Weights> =>
  weightsOf(reference, options).catch(explainWriteFailure);
