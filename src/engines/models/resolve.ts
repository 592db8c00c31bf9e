import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { MissingOffline } from "../../base/download.js";
import { codeOf, DocotError, messageOf } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { fileSha256 } from "../../base/file-hash.js";
import { download, type Snapshot } from "../../base/hub/snapshot.js";
import { cachePath } from "../../base/installation.js";
import type { Weights } from "../llama/engine.js";
import { baseOf, explainBaseFailure } from "./adapter/base.js";
import { resolveAdapter } from "./adapter/tokenizer.js";
import { catalogueEntryOf } from "./catalogue.js";
import { readConfig } from "./convert/config.js";
import { type Checkpoint, checkConvertible, conversionPath, convertCheckpoint } from "./convert/convert.js";
import { convertToKQuant } from "./convert/k-quants.js";
import { isKQuant } from "./convert/quantise.js";
import { checkGguf } from "./gguf-check.js";
import { type ModelFiles, modelFiles } from "./model-files.js";
import type { ModelReference } from "./reference.js";

/** Refuses what cannot be converted, from the small files alone. The config comes first, being the smallest. */
async function checkCheckpoint({ folder, files, snapshot }: ModelFiles, options: RunOptions): Promise<void> {
  if (snapshot) await download(snapshot, ["config.json"], options);
  readConfig(folder);
  const smallFiles = files.filter((file) => !file.endsWith(".safetensors"));
  if (snapshot) await download(snapshot, smallFiles, options);
  await checkConvertible(folder, files);
}

async function downloadCheckpoint(snapshot: Snapshot, model: ModelFiles, options: RunOptions): Promise<void> {
  if (model.files.every((file) => existsSync(join(snapshot.folder, file)))) return;
  await checkCheckpoint(model, options);
  await download(snapshot, model.files, options);
}

async function converted(checkpoint: Checkpoint, options: RunOptions): Promise<string> {
  const { folder, quant, snapshot } = checkpoint;
  const target = await conversionPath(checkpoint, options);
  if (existsSync(target)) return target;
  if (snapshot) await downloadCheckpoint(snapshot, checkpoint, options);
  if (isKQuant(quant)) await convertToKQuant(folder, quant, target, options);
  else await convertCheckpoint(folder, quant, target, options);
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

/** Refuses a model that a run would refuse, as far as that shows without its weights. */
export async function checkModel(reference: ModelReference, options: RunOptions): Promise<void> {
  if (catalogueEntryOf(reference.source)) return;
  const model = await modelFiles(reference, options);
  const base = await baseOf(model, reference, options);
  if (base) return checkModel(base, options).catch(explainBaseFailure(reference, base));
  if (model.kind !== "checkpoint") return;
  await checkCheckpoint(model, options).catch((error) => {
    // Its conversion may be all that is here.
    if (!(error instanceof MissingOffline)) throw error;
  });
}
