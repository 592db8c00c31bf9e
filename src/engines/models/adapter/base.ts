import { existsSync } from "node:fs";
import { join } from "node:path";
import { MissingOffline } from "../../../base/download.js";
import { DocotError } from "../../../base/errors.js";
import type { RunOptions } from "../../../base/events.js";
import { download } from "../../../base/hub/snapshot.js";
import { catalogueEntryOf } from "../catalogue.js";
import { checkGguf } from "../gguf-check.js";
import type { ModelFiles } from "../model-files.js";
import { type ModelReference, parseModelReference } from "../reference.js";
import { ADAPTER_CONFIG, readAdapterConfig } from "./config.js";

const GIVE_BASE = "Name the model that it was trained on with --base.";
const REPOSITORY = /^(?:https:\/\/huggingface\.co\/)?(\w[\w.-]*\/\w[\w.-]*)$/;
const IN_HUB_CACHE = /models--(.+?)--([^/\\]+)[/\\]snapshots[/\\](\w{40})/;

interface NamedBase {
  name?: string | null;
  revision?: string | null;
}

/** Nothing for a whole model, or a GGUF that has yet to be downloaded. */
async function namedBase(model: ModelFiles, place: string, options: RunOptions): Promise<NamedBase | undefined> {
  if (model.kind === "adapter") {
    if (model.snapshot) await download(model.snapshot, [ADAPTER_CONFIG], options);
    const { base_model_name_or_path: name, revision } = readAdapterConfig(model.folder, place);
    return { name, revision };
  }
  const path = join(model.folder, model.files[0] as string);
  const metadata = model.kind === "gguf" && existsSync(path) ? checkGguf(path).metadata : undefined;
  if (metadata?.get("general.type") !== "adapter") return undefined;
  return { name: metadata.get("general.base_model.0.repo_url")?.toString() };
}

/** The base as `--model` would take it. A path in someone else's repository is not one on this machine. */
function spelt({ name, revision }: NamedBase, { source, location }: ModelReference): string {
  if (!name) throw new DocotError(`The adapter ${source} does not name its base model.`, GIVE_BASE);
  if (location.kind !== "hub" && existsSync(name)) return name;
  const [, owner, cached, commit] = name.match(IN_HUB_CACHE) ?? [];
  if (commit) return `hf:${owner}/${cached}@${commit}`;
  const repository = name.match(REPOSITORY)?.[1];
  if (!repository) throw new DocotError(`The base of the adapter ${source} is ${name}, which is not here.`, GIVE_BASE);
  if (revision) return `hf:${repository}@${revision}`;
  return catalogueEntryOf(`hf:${repository}`)?.source ?? `hf:${repository}`;
}

/** The model that an adapter goes on, if it is an adapter. A quantisation asked of an adapter is its base's. */
export async function baseOf(
  model: ModelFiles,
  reference: ModelReference,
  options: RunOptions,
): Promise<ModelReference | undefined> {
  const named = await namedBase(model, reference.source, options);
  if (!named) return undefined;
  const text = reference.base ?? spelt(named, reference);
  const base = parseModelReference(text);
  if (model.kind === "gguf" || !reference.quant || reference.quant === base.quant) return base;
  if (base.quant || base.location.kind === "file")
    throw new DocotError(
      `${reference.source} asks for another quantisation than its base ${text} has.`,
      `Leave out ":${reference.quant}".`,
    );
  return parseModelReference(`${text}:${reference.quant}`);
}

export const explainBaseFailure =
  (adapter: ModelReference, base: ModelReference) =>
  (error: unknown): never => {
    if (!(error instanceof DocotError) || error instanceof MissingOffline) throw error;
    throw new DocotError(
      `The base of the adapter ${adapter.source} is ${base.source}. ${error.message}`,
      "For another base, give --base.",
    );
  };
