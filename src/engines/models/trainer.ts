import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import type { RunOptions } from "../../base/events.js";
import { fileSha256 } from "../../base/file-hash.js";
import { expandHome } from "../../base/installation.js";
import { readJsonFile } from "../../base/json-file.js";

export interface TrainerCheckpoint {
  /** As `--model` takes it. */
  model: string;
  /** The output folder, and its last part. */
  series: string;
  run: string;
  /** Such as checkpoint-500, or final. */
  part: string;
  step?: number;
}

const CHECKPOINT = /^checkpoint-(\d+)$/;
const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();
const filesIn = (folder: string, pattern: RegExp) => readdirSync(folder).filter((name) => pattern.test(name));

async function weightsIn(folder: string, options: RunOptions): Promise<string> {
  const hashes: string[] = [];
  for (const file of filesIn(folder, /^(adapter_)?model.*\.safetensors$/).sort())
    hashes.push(await fileSha256(join(folder, file), options));
  return hashes.join();
}

/** What `save_model` leaves at the top is most often the last checkpoint again, or the best one. */
async function hasOtherFinal(folder: string, checkpoints: string[], options: RunOptions): Promise<boolean> {
  const final = await weightsIn(folder, options);
  if (!final) return false;
  for (const part of checkpoints.toReversed())
    if ((await weightsIn(join(folder, part), options)) === final) return false;
  return true;
}

function finalStep(folder: string): number | undefined {
  const file = join(folder, "trainer_state.json");
  if (!existsSync(file)) return undefined;
  try {
    return readJsonFile(file, z.object({ global_step: z.int() }), "").global_step;
  } catch {
    // Python writes a loss of NaN as no JSON reader takes it. The model then only has no place on a step axis.
    return undefined;
  }
}

/** The checkpoints in a Trainer's output folder by step: each `every`th, and the last. Nothing for any other model. */
export async function trainerCheckpoints(
  text: string,
  every: number | undefined,
  options: RunOptions,
): Promise<TrainerCheckpoint[] | undefined> {
  const [, path = text, quant = ""] = (!existsSync(expandHome(text)) && text.match(/^(.+)(:[\w-]+)$/)) || [];
  const folder = resolve(expandHome(path));
  if (!isFolder(folder)) return undefined;
  const stepOf = (part: string) => Number(part.match(CHECKPOINT)?.[1]);
  const parts = filesIn(folder, CHECKPOINT)
    .filter((part) => isFolder(join(folder, part)))
    .sort((a, b) => stepOf(a) - stepOf(b));
  if (parts.length === 0) return undefined;
  const notify = (message: string) => options.onEvent?.({ type: "notice", message });
  // Such a folder has always stood for that model, and each checkpoint would take as much room again to convert.
  if (every === undefined && filesIn(folder, /^model.*\.safetensors$|\.gguf$/i).length > 0) {
    notify(`${folder} holds a whole model, which is the one that runs. Add --every 1 to run its checkpoints too.`);
    return undefined;
  }

  const member = (part: string, model: string, step?: number) => ({
    model: model + quant,
    series: folder,
    run: basename(folder),
    part: part + quant.toUpperCase(),
    step,
  });
  const all = parts.map((part) => member(part, join(folder, part), stepOf(part)));
  if (await hasOtherFinal(folder, parts, options)) all.push(member("final", folder, finalStep(folder)));
  const kept = all.filter((_, index) => (index + 1) % (every ?? 1) === 0 || index === all.length - 1);
  const steps = kept.map(({ step }) => step ?? "final").join(", ");
  notify(
    `${folder} has ${all.length} checkpoints. ${kept.length === all.length ? "All" : "These"} are used: ${steps}.`,
  );
  return kept;
}
