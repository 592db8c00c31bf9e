// Where trainers put a checkpoint's files. The Hugging Face Trainer writes checkpoint-N, with any named adapter in a
// subfolder. verl writes global_step_N/actor/{huggingface,lora_adapter}, and once wrote actor/global_step_N.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { codeOf, DocotError } from "../../base/errors.js";
import { shellWord } from "../../base/terminal-safe.js";
import { ADAPTER_CONFIG } from "./adapter/config.js";
import { PYTORCH_WEIGHTS, TOKENIZER_FILE } from "./choose-files.js";

const STEP_FOLDER = /^(?:checkpoint-|global_step_)(\d+)$/;
const [ACTOR, WHOLE_MODEL, LORA] = ["actor", "huggingface", "lora_adapter"];
/** Not the optimiser's state, nor shards. */
export const isWeights = (name: string) => /\.(safetensors|gguf)$/i.test(name) || PYTORCH_WEIGHTS.test(name);

export const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

/** A folder that has just been deleted has none. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

export const holdsWeights = (folder: string) => namesIn(folder).some(isWeights);
export const holdsTokenizer = (folder: string) =>
  ["tokenizer.json", "tokenizer.model"].some((name) => existsSync(join(folder, name)));
const holdsAdapter = (folder: string) => existsSync(join(folder, ADAPTER_CONFIG));
const stepOf = (folder: string) => Number(basename(folder).match(STEP_FOLDER)?.[1]);

/** The checkpoints' folders in a trainer's output folder, by step. */
export function stepFolders(output: string): { path: string; step: number }[] {
  const parents = [output, join(output, ACTOR)].filter(isFolder);
  // To delete a checkpoint, verl removes only the models, and leaves the state of its data loader.
  const isEmptied = (path: string) => namesIn(path).join() === "data.pt";
  return parents
    .flatMap((parent) => namesIn(parent).map((name) => ({ path: join(parent, name), step: stepOf(name) })))
    .filter(({ path, step }) => step >= 0 && isFolder(path) && !isEmptied(path))
    .sort((a, b) => a.step - b.step);
}

/** The checkpoint that a path is, or whose model it holds: its own folder, its step and the trainer's output folder. */
export function checkpointAt(path: string): { path: string; step: number; series: string } | undefined {
  const [step, parent] = [stepOf(path), dirname(path)];
  const isOldVerl = basename(parent) === ACTOR && basename(path).startsWith("global_step_");
  if (step >= 0) return { path, step, series: isOldVerl ? dirname(parent) : parent };
  const isPart = [ACTOR, WHOLE_MODEL].includes(basename(path)) || (parent !== path && holdsAdapter(path));
  return isPart ? checkpointAt(parent) : undefined;
}

/** Of a model's adapters, those that may be the one in training. DPO and GRPO keep a frozen reference beside it. */
export const trainedAdapters = (names: string[]) =>
  names.includes("default") ? ["default"] : names.filter((name) => !/^ref(erence)?([-_]|$)/i.test(name));

const adaptersIn = (folder: string) =>
  trainedAdapters(namesIn(folder).filter((name) => !STEP_FOLDER.test(name) && holdsAdapter(join(folder, name))));

/** The folder itself, or the one inside it where a trainer has put the model. */
export function weightsFolder(folder: string): string {
  if (holdsWeights(folder) || holdsAdapter(folder)) return folder;
  const adapters = adaptersIn(folder);
  const inner = [ACTOR, ...(adapters.length === 1 ? adapters : []), WHOLE_MODEL].find((name) =>
    isFolder(join(folder, name)),
  );
  return inner ? weightsFolder(join(folder, inner)) : folder;
}

/** GGUF files may have a subfolder for each quantisation. */
export const holdsModel = (folder: string) =>
  [weightsFolder(folder), ...namesIn(folder).map((name) => join(folder, name))].filter(isFolder).some(holdsWeights);

/** Its tokenizer is then no stray file of some other model. */
const isOutputFolder = (folder: string) =>
  ["tokenizer_config.json", "chat_template.jinja"].some((name) => existsSync(join(folder, name))) &&
  (existsSync(join(folder, "training_args.bin")) || stepFolders(folder).length > 0);

/** Where else a model's tokenizer and chat template may be, nearest first. */
export function foldersBeside(folder: string): string[] {
  const [checkpoint, parent] = [checkpointAt(folder), dirname(folder)];
  // A final model's named adapter is saved one folder below its tokenizer.
  if (!checkpoint) return holdsAdapter(folder) && isOutputFolder(parent) ? [parent] : [];
  const inside = [...(basename(folder) === LORA ? [join(parent, WHOLE_MODEL)] : []), checkpoint.path];
  return [...inside.filter((other) => other !== folder), checkpoint.series];
}

/** The files of a tokenizer in another folder, as paths from `folder`. */
export const tokenizerFilesIn = (other: string, folder: string) =>
  namesIn(other).flatMap((name) => (TOKENIZER_FILE.test(name) ? relative(folder, join(other, name)) : []));

/** verl's merger leaves a LoRA run's weights as they began, beside an adapter that names no base. */
function unmergedLora(folder: string): DocotError | undefined {
  const config = join(folder, LORA, ADAPTER_CONFIG);
  if (!existsSync(config) || !/"base_model_name_or_path":\s*null/.test(readFileSync(config, "utf8"))) return undefined;
  return new DocotError(
    `${folder} holds the model as it was before training, since verl's merger keeps the adapter apart in ${LORA}.`,
    "Give --model the folder that verl trained in, whose adapters need no merging.",
  );
}

/** What to do with a folder that holds no one model, if a trainer has left it so. */
export function layoutFault(folder: string): DocotError | undefined {
  if (holdsWeights(folder)) return unmergedLora(folder);
  const top = basename(folder) === WHOLE_MODEL ? dirname(folder) : folder;
  const names = namesIn(top);
  const quoted = (...parts: string[]) => shellWord(join(...parts));
  const sharded = (trainer: string, command: string, more: string) =>
    new DocotError(`${top} has its weights only in ${trainer}'s shards.`, `Merge them with "${command}", ${more}.`);

  const isMegatron = names.includes("dist_ckpt");
  if (isMegatron || names.some((name) => name.startsWith("model_world_size_")))
    return sharded(
      "verl",
      `python -m verl.model_merger merge --backend ${isMegatron ? "megatron" : "fsdp"} --local_dir ${quoted(top)} --target_dir ${quoted(top, WHOLE_MODEL)}`,
      "or train with hf_model in checkpoint.save_contents",
    );
  if (names.includes("zero_to_fp32.py"))
    return sharded(
      "DeepSpeed",
      `python ${quoted(top, "zero_to_fp32.py")} ${quoted(top)} ${quoted(top)} --safe_serialization`,
      "or train with stage3_gather_16bit_weights_on_model_save",
    );
  const shards = [".", "pytorch_model_fsdp_0"]
    .map((name) => join(top, name))
    .find((path) => namesIn(path).some((name) => name.endsWith(".distcp")));
  if (shards)
    return sharded(
      "FSDP",
      `accelerate merge-weights ${quoted(shards)} ${quoted(top)}`,
      "and copy the model's config.json and tokenizer there",
    );
  const adapters = holdsAdapter(folder) ? [] : adaptersIn(folder);
  if (adapters.length < 2) return undefined;
  return new DocotError(
    `${folder} holds several adapters: ${adapters.join(", ")}.`,
    `Name one, such as --model ${quoted(folder, adapters[0] as string)}.`,
  );
}
