import { closeSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Weights } from "../engines/llama/engine.js";
import { DocotError } from "../errors.js";
import type { RunOptions } from "../events.js";
import { type Choice, chooseFiles, refuseSplitGguf } from "./choose-files.js";
import { readConfig } from "./convert/config.js";
import { convertedCheckpoint } from "./convert/convert.js";
import { fileSha256 } from "./file-hash.js";
import { download, hubSnapshot } from "./hub.js";
import type { ModelReference } from "./reference.js";

function checkIsGguf(path: string): void {
  refuseSplitGguf(path);
  const magic = Buffer.alloc(4);
  const file = openSync(path, "r");
  try {
    readSync(file, magic);
  } finally {
    closeSync(file);
  }
  if (magic.toString() !== "GGUF") {
    throw new DocotError(`${path} is not a GGUF file.`, "For a safetensors checkpoint, give its folder.");
  }
}

async function ggufPath({ location, quant, source }: ModelReference, options: RunOptions): Promise<string> {
  const ready = (folder: string, choice: Choice) =>
    choice.kind === "gguf"
      ? join(folder, choice.file)
      : convertedCheckpoint(folder, choice.files, choice.quant, options);

  if (location.kind !== "hub") {
    const { kind, path } = location;
    return kind === "file" ? path : ready(path, chooseFiles(readdirSync(path), quant, path));
  }
  const snapshot = await hubSnapshot(location.repo, location.revision, options);
  const choice = chooseFiles(
    snapshot.files.map((file) => file.path),
    quant,
    source,
  );
  if (choice.kind === "checkpoint") {
    // Refuse what cannot be converted before downloading gigabytes of it.
    await download(snapshot, ["config.json"], options);
    readConfig(snapshot.folder);
  }
  await download(snapshot, choice.kind === "gguf" ? [choice.file] : choice.files, options);
  return ready(snapshot.folder, choice);
}

/** The GGUF file for a model, downloaded and converted if need be. */
export async function resolveWeights(reference: ModelReference, options: RunOptions = {}): Promise<Weights> {
  const path = await ggufPath(reference, options);
  checkIsGguf(path);
  return { path, sha256: await fileSha256(path, options) };
}
