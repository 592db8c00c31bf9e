import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { DocotError } from "../../base/errors.js";
import { expandHome } from "../../base/installation.js";
import { didYouMean } from "../../base/nearest.js";
import { ADAPTER_WEIGHTS } from "./adapter/config.js";
import { readCatalogue } from "./catalogue.js";
import { checkpointAt } from "./layout.js";

export type Location = { kind: "file" | "folder"; path: string } | { kind: "hub"; repo: string; revision: string };

export interface ModelReference {
  /** A short name for reports. */
  name: string;
  /** Where the model comes from, in one spelling however the user wrote it. */
  source: string;
  location: Location;
  quant?: string;
  /** If it is an adapter: the model to put it on, in place of the one that it names. */
  base?: string;
  /** Where its conversion goes, if not among those that are kept. */
  scratch?: string;
}

const NAME = String.raw`\w[\w.-]*`;
const HUB_REFERENCE = new RegExp(`^hf:(${NAME}/${NAME})(?:@(${NAME}))?$`);

/** A folder inside a checkpoint, such as verl's "huggingface", has the same name at every step. */
function nameOf(path: string): string {
  const checkpoint = checkpointAt(path);
  if (!checkpoint || path === join(checkpoint.series, basename(path)))
    return basename(path).replace(/(-\d{5}-of-\d{5})?\.gguf$/i, "");
  return relative(dirname(checkpoint.series), path)
    .replaceAll(sep, "/")
    .replace(/\/(actor|huggingface|lora_adapter)(?=\/|$)/g, "");
}

function locate(text: string): Omit<ModelReference, "quant"> | undefined {
  const given = resolve(expandHome(text));
  // This names a Trainer's final adapter alone, where its folder stands for all the checkpoints.
  const path = basename(given) === ADAPTER_WEIGHTS && existsSync(given) ? dirname(given) : given;
  if (existsSync(path)) {
    const kind = statSync(path).isDirectory() ? "folder" : "file";
    return { name: nameOf(path), source: path, location: { kind, path } };
  }
  const known = readCatalogue().get(text.toLowerCase());
  const source = known?.source ?? text;
  const [, repo, revision = "main"] = source.match(HUB_REFERENCE) ?? [];
  if (!repo) return undefined;
  return { name: known ? text.toLowerCase() : basename(repo), source, location: { kind: "hub", repo, revision } };
}

/** Reads what `--model` was given. It opens no connection. */
export function parseModelReference(text: string): ModelReference {
  const whole = locate(text);
  if (whole) return whole;

  const [, start, suffix] = text.match(/^(.+):([\w-]+)$/) ?? [];
  const found = start ? locate(start) : undefined;
  if (!found || !suffix) {
    const names = [...readCatalogue()].flatMap(([name, { family }]) => (family ? [name, family] : name));
    throw new DocotError(
      `There is no model "${text}".`,
      `${didYouMean(start ?? text, names)}Give a GGUF file, a checkpoint folder, hf:<owner>/<repo>[:<quant>], onnx:<repo or folder>, a server's URL, or one of: ${[...readCatalogue().keys()].join(", ")}.`,
    );
  }
  if (found.location.kind === "file") {
    throw new DocotError(`"${text}" names a quantisation, but a file has only one.`, `Leave out ":${suffix}".`);
  }
  const quant = suffix.toUpperCase();
  return { name: `${found.name}:${quant}`, source: `${found.source}:${quant}`, location: found.location, quant };
}
