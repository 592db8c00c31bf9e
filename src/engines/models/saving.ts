// A trainer writes a checkpoint file by file, and deletes it in the same way. This tells how far it has got.
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { digest } from "../../base/digest.js";
import { codeOf, DocotError } from "../../base/errors.js";
import { readJsonFile } from "../../base/json-file.js";
import { ADAPTER_CONFIG, ADAPTER_WEIGHTS } from "./adapter/config.js";
import { CHECKPOINT_FILE } from "./choose-files.js";
import { CutShort, listFile, readShardIndex, SHARD_INDEX } from "./convert/safetensors.js";
import {
  checkpointAt,
  foldersBeside,
  holdsTokenizer,
  holdsWeights,
  isWeights,
  layoutFault,
  namesIn,
  tokenizerFilesIn,
} from "./layout.js";

const isTensors = (name: string) => name.endsWith(".safetensors");
const isOfModel = (name: string) =>
  CHECKPOINT_FILE.test(name) || name === ADAPTER_CONFIG || name === ADAPTER_WEIGHTS || /\.gguf$/i.test(name);

/** With the tokenizer of an adapter that has a subfolder to itself. */
function modelFilesIn(folder: string): string[] {
  const inCheckpoint = foldersBeside(folder).filter(checkpointAt);
  return [...namesIn(folder).filter(isOfModel), ...inCheckpoint.flatMap((other) => tokenizerFilesIn(other, folder))];
}

export interface Saved {
  /** The model's config and tokenizer, and whatever else goes with its weights. */
  smallFiles: string[];
  /** It changes with any of the model's files, but not with the optimiser's. */
  stamp: string;
  modifiedAt: number;
}

export function savedIn(folder: string): Saved {
  const names = modelFilesIn(folder);
  const stats = names.map((name) => statSync(join(folder, name), { throwIfNoEntry: false }));
  return {
    smallFiles: names.filter((name) => !isWeights(name) && name !== SHARD_INDEX),
    stamp: digest(names.map((name, at) => [name, stats[at]?.size, stats[at]?.mtimeMs]).join("\n")),
    modifiedAt: Math.max(0, ...stats.map((stat) => stat?.mtimeMs ?? 0)),
  };
}

/** Any other fault is left for the conversion to explain. */
async function isCutShort(file: string): Promise<boolean> {
  try {
    if (isTensors(file)) await listFile(file);
    else if (file.endsWith(".json")) readJsonFile(file, z.unknown(), "");
    return statSync(file).size === 0;
  } catch (error) {
    if (!(error instanceof DocotError) && codeOf(error) !== "ENOENT") throw error;
    return !isTensors(file) || error instanceof CutShort || !(error instanceof DocotError);
  }
}

function neededFiles(folder: string, names: string[]): string[] {
  if (names.includes("model.safetensors")) return ["config.json"];
  if (names.includes(SHARD_INDEX))
    return ["config.json", ...Object.values(readShardIndex(folder)).map((shard) => basename(shard))];
  if (names.includes(ADAPTER_WEIGHTS)) return [ADAPTER_CONFIG];
  return names.some(isTensors) ? [SHARD_INDEX] : [];
}

/**
 * Why a checkpoint is not whole, if it is not. The tokenizer and chat template are saved after the weights, and only
 * another checkpoint shows that they are still to come, so its files are `expected`.
 */
export async function whyNotWhole(folder: string, expected: string[]): Promise<string | undefined> {
  const names = modelFilesIn(folder);
  for (const name of names) if (await isCutShort(join(folder, name))) return `its ${name} is cut short`;
  if (!holdsWeights(folder)) return layoutFault(folder)?.message.replace(/\.$/, "") ?? "it has no weights";
  const missing = [...neededFiles(folder, names), ...expected].find((name) => !names.includes(name));
  if (missing) return `it lacks ${missing}`;
  const needsTokenizer = names.some((name) => isTensors(name) && name !== ADAPTER_WEIGHTS);
  return needsTokenizer && ![folder, ...foldersBeside(folder)].some(holdsTokenizer)
    ? "it lacks a tokenizer"
    : undefined;
}
