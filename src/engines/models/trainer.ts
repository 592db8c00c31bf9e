import { existsSync, readFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { fileSha256 } from "../../base/file-hash.js";
import { expandHome } from "../../base/installation.js";
import { checkpointAt, isFolder, layoutFault, namesIn, stepFolders, weightsFolder } from "./layout.js";
import { savedIn, whyNotWhole } from "./saving.js";

export interface TrainerCheckpoint {
  /** As `--model` takes it. */
  model: string;
  /** Where its files are. */
  folder: string;
  /** The output folder, and its last part. */
  series: string;
  run: string;
  /** Such as checkpoint-500, or final. */
  part: string;
  step?: number;
}

const FINAL = "final";
const WEIGHTS = /^(adapter_)?model.*\.safetensors$/;
const filesIn = (folder: string, pattern: RegExp) => namesIn(folder).filter((name) => pattern.test(name));

/** The model that `save_model` leaves at the top of the output folder. */
export const isFinal = ({ part }: TrainerCheckpoint) => part.startsWith(FINAL);

async function weightsIn(folder: string, options: RunOptions): Promise<string> {
  const hashes: string[] = [];
  for (const file of filesIn(folder, WEIGHTS)) hashes.push(await fileSha256(join(folder, file), options));
  return hashes.join();
}

/** The final model is most often the last checkpoint again, or the best one. */
export async function repeatsCheckpoint(one: TrainerCheckpoint, all: TrainerCheckpoint[], options: RunOptions) {
  if (!isFinal(one)) return false;
  const final = await weightsIn(one.folder, options);
  for (const other of all.toReversed())
    if (!isFinal(other) && (await weightsIn(other.folder, options)) === final) return true;
  return false;
}

/** A number at the top level of trainer_state.json. The file is no JSON once Python has written a loss of NaN in it. */
function stateOf(folder: string, key: "global_step" | "save_steps" | "epoch"): number | undefined {
  const file = join(folder, "trainer_state.json");
  const state = existsSync(file) ? readFileSync(file, "utf8").replace(/\[.*\]/s, "") : "";
  const value = state.match(new RegExp(`"${key}":\\s*([\\d.]+)`))?.[1];
  return value === undefined ? undefined : Number(value);
}

/** The steps from one save to the next. The last save of a training may come sooner. */
function saveInterval(checkpoints: TrainerCheckpoint[]): number {
  const steps = checkpoints.flatMap(({ step }) => step || []);
  const regular = steps.length > 1 ? steps.slice(0, -1) : steps;
  for (const { folder, step = 0 } of checkpoints) {
    const own = checkpointAt(folder)?.path ?? folder;
    const [saveSteps, epoch] = [stateOf(own, "save_steps"), stateOf(own, "epoch")];
    if (saveSteps && regular.every((one) => one % saveSteps === 0)) return saveSteps;
    if (epoch && Number.isInteger(epoch)) return step / epoch;
  }
  const gaps = steps.map((step, index) => step - (steps[index - 1] ?? 0));
  return Math.min(...(gaps.length > 2 ? gaps.slice(0, -1) : gaps));
}

/** Each `every`th, counted from the start of training, so that those which the trainer has deleted count too. */
export function everyKth(all: TrainerCheckpoint[], every = 1): TrainerCheckpoint[] {
  if (every === 1) return all;
  const checkpoints = all.filter((one) => !isFinal(one));
  const interval = saveInterval(checkpoints);
  return checkpoints.filter(({ step = 0 }) => Math.round(step / interval) % every === 0);
}

/** Splits FOLDER[:QUANT]. The folder need not be there yet. */
export function outputFolderOf(text: string): { series: string; quant: string } {
  const [, path = text, quant = ""] = (!existsSync(expandHome(text)) && text.match(/^(.+)(:[\w-]+)$/)) || [];
  return { series: resolve(expandHome(path)), quant };
}

/** All that a Trainer's output folder has now by step, whole or not, with any final model last. Empty for any other model. */
export function checkpointsIn(text: string): TrainerCheckpoint[] {
  const { series, quant } = outputFolderOf(text);
  if (!isFolder(series)) return [];
  const member = (part: string, path: string, step?: number) => ({
    model: path + quant,
    folder: weightsFolder(path),
    series,
    run: basename(series),
    part: part + quant.toUpperCase(),
    step,
  });
  const steps = stepFolders(series);
  const all = steps.map(({ path, step }) => member(basename(path), path, step));
  // A named adapter has the same subfolder at the top as in a checkpoint.
  const inner = new Set(steps.flatMap(({ path }) => ["", relative(path, weightsFolder(path))]));
  const final = [...inner].map((part) => join(series, part)).find((folder) => filesIn(folder, WEIGHTS).length > 0);
  return final ? [...all, member(FINAL, final, stateOf(series, "global_step"))] : all;
}

/** The small files that the latest checkpoint will have once it is saved. */
export function filesToCome(one: TrainerCheckpoint, all: TrainerCheckpoint[]): string[] {
  const [latest, previous] = all.filter((other) => !isFinal(other)).reverse();
  return one === latest && previous ? savedIn(previous.folder).smallFiles : [];
}

/** The whole checkpoints in a Trainer's output folder by step: each `every`th, and the last. Nothing for any other model. */
export async function trainerCheckpoints(
  text: string,
  every: number | undefined,
  options: RunOptions,
): Promise<TrainerCheckpoint[] | undefined> {
  const all = checkpointsIn(text);
  if (all.length === 0) return undefined;
  const { series } = outputFolderOf(text);
  const notify = (message: string) => options.onEvent?.({ type: "notice", message });
  // Such a folder has always stood for that model, and each checkpoint would take as much room again to convert.
  if (every === undefined && filesIn(series, /^model.*\.safetensors$|\.gguf$/i).length > 0) {
    notify(`${series} holds a whole model, which is the one that runs. Add --every 1 to run its checkpoints too.`);
    return undefined;
  }

  const whole: TrainerCheckpoint[] = [];
  const faults: DocotError[] = [];
  for (const one of all) {
    const reason = await whyNotWhole(one.folder, filesToCome(one, all));
    const fault = layoutFault(one.folder);
    if (fault) faults.push(fault);
    else if (reason) notify(`${one.folder} is left out, since ${reason}. The trainer may be writing or deleting it.`);
    else if (!(await repeatsCheckpoint(one, whole, options))) whole.push(one);
  }
  if (whole.length === 0)
    throw (
      faults.at(-1) ??
      new DocotError(`${series} has no whole checkpoint yet.`, "`docot run --watch` tests each as it is saved.")
    );
  for (const { message } of faults) notify(`A checkpoint is left out. ${message}`);
  const picked = everyKth(all, every);
  const kept = whole.filter((one) => picked.includes(one) || one === whole.at(-1));
  const steps = kept.map(({ step }) => step ?? "final").join(", ");
  notify(
    `${series} has ${whole.length} checkpoints. ${kept.length === whole.length ? "All" : "These"} are used: ${steps}.`,
  );
  return kept;
}
