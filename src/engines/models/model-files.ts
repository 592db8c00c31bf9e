import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { hubSnapshot, hubSubfolder, type Snapshot } from "../../base/hub/snapshot.js";
import { type Choice, chooseFiles, PYTORCH_WEIGHTS } from "./choose-files.js";
import { borrowedFiles } from "./convert/tokenizer/settings.js";
import { convertedRevision } from "./converted-revision.js";
import { ggufParts } from "./gguf-check.js";
import { layoutFault, weightsFolder } from "./layout.js";
import type { ModelReference } from "./reference.js";

/** The files that a reference stands for. Those of a snapshot may not have been downloaded yet. */
export type ModelFiles = Choice & { folder: string; bytes: number; snapshot?: Snapshot; scratch?: string };

function totalBytes(files: string[], sizeOf: (file: string) => number | undefined, place: string): number {
  const missing = files.filter((file) => sizeOf(file) === undefined);
  if (missing.length > 0) {
    throw new DocotError(
      `${place} lacks ${missing.join(", ")}.`,
      `All ${files.length} files of the model must be in one folder, under their own names.`,
    );
  }
  return files.reduce((sum, file) => sum + (sizeOf(file) ?? 0), 0);
}

const entryAt = (...parts: string[]) => statSync(join(...parts), { throwIfNoEntry: false });

function onDisk(folder: string, choice: Choice): ModelFiles {
  return { ...choice, folder, bytes: totalBytes(choice.files, (file) => entryAt(folder, file)?.size, folder) };
}

async function inFolder(folder: string, quant: string | undefined): Promise<ModelFiles> {
  const fault = layoutFault(folder);
  if (fault) throw fault;
  const names = readdirSync(folder);
  const subfolders = names.filter((name) => entryAt(folder, name)?.isDirectory());
  const files = names.filter((name) => !subfolders.includes(name));
  const filesIn = async (subfolder: string) =>
    readdirSync(join(folder, subfolder)).map((name) => join(subfolder, name));
  const choice = await chooseFiles({ files, subfolders, filesIn }, quant, folder);
  const borrowed = choice.kind === "gguf" ? [] : borrowedFiles(folder);
  return onDisk(folder, { ...choice, files: [...choice.files, ...borrowed] });
}

async function inSnapshot(top: Snapshot, { quant, source }: ModelReference, options: RunOptions): Promise<ModelFiles> {
  const listed = [...top.files];
  async function filesIn(subfolder: string): Promise<string[]> {
    const { files } = await hubSubfolder(top, subfolder, options);
    listed.push(...files);
    return files.map(({ path }) => path);
  }
  const files = top.files.map(({ path }) => path);
  const choice = await chooseFiles({ files, subfolders: top.subfolders, filesIn }, quant, source);
  const bytes = totalBytes(choice.files, (file) => listed.find(({ path }) => path === file)?.size, source);
  return { ...choice, folder: top.folder, bytes, snapshot: { ...top, files: listed } };
}

const hasOnlyPytorchWeights = ({ files }: Snapshot) =>
  files.some(({ path }) => PYTORCH_WEIGHTS.test(path)) &&
  !files.some(({ path }) => /\.(safetensors|gguf)$/i.test(path));

/** Finds a model's files from listings alone. It downloads none, and reads no weights. */
export async function modelFiles(reference: ModelReference, options: RunOptions): Promise<ModelFiles> {
  const { location, quant, scratch } = reference;
  if (location.kind === "hub") {
    const snapshot = await hubSnapshot(location.repo, location.revision, options);
    const converted = hasOnlyPytorchWeights(snapshot) ? await convertedRevision(snapshot, options) : undefined;
    return inSnapshot(converted ?? snapshot, reference, options);
  }
  if (location.kind === "folder") return { ...(await inFolder(weightsFolder(location.path), quant)), scratch };
  return onDisk(dirname(location.path), { kind: "gguf", files: ggufParts(basename(location.path)) });
}
