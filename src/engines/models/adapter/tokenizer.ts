import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { DocotError } from "../../../base/errors.js";
import type { RunOptions } from "../../../base/events.js";
import { fileSha256 } from "../../../base/file-hash.js";
import { download } from "../../../base/hub/snapshot.js";
import type { Adapter } from "../../llama/plan.js";
import { ARCHITECTURES } from "../convert/config.js";
import { conversionPath } from "../convert/convert.js";
import { type Metadata, real, text, whole, writeGguf } from "../convert/gguf-writer.js";
import { listFile } from "../convert/safetensors.js";
import { readTokenizerFiles } from "../convert/tokenizer/files.js";
import { readChatTemplate, readTokenizerSettings, tokenizerFolder } from "../convert/tokenizer/settings.js";
import { checkGguf, type GgufHeader, ggufParts } from "../gguf-check.js";
import { holdsTokenizer } from "../layout.js";
import type { ModelFiles } from "../model-files.js";
import { ADAPTER_WEIGHTS, cannotAdapt, readAdapterConfig } from "./config.js";
import { adapterTensors } from "./tensors.js";

/**
 * Tuning a base model often brings a chat template and another end token, which are saved beside the adapter. They are
 * kept, provided that the tokens are all the base's.
 */
export async function tokenizerMetadata(folder: string, place: string, basePath: string): Promise<Metadata> {
  const settings = readTokenizerSettings(tokenizerFolder(folder));
  const template = readChatTemplate(folder);
  const metadata: Metadata = template ? { "tokenizer.chat_template": text(template) } : {};
  const hasTokenizer = holdsTokenizer(tokenizerFolder(folder));
  if (!hasTokenizer && !settings.eos_token) return metadata;

  const { withVocabulary } = await import("../../llama/vocabulary.js");
  return withVocabulary(basePath, (base) => {
    const spells = (id: number | undefined, content: string) =>
      id !== undefined && id < base.size && base.piece(id).toString() === content.replaceAll("▁", " ");
    const idOf = (content: string) => base.tokenizeText(content, true).at(-1);
    const added = hasTokenizer ? readTokenizerFiles(folder, base.size).tokenizer.added_tokens : [];
    const unknown = added.filter(({ id, content }) => !spells(id, content) && idOf(content) !== id);
    if (unknown.length > 0) {
      const some = unknown.slice(0, 3).map(({ content }) => content);
      throw cannotAdapt(place, `its tokenizer has new tokens, which its base lacks (${some.join(", ")})`);
    }
    const { eos_token: end } = settings;
    if (!end) return metadata;
    const endToken = added.find(({ content }) => content === end)?.id ?? idOf(end);
    if (added.length === 0 && base.tokenizeText(end, true).length !== 1)
      throw cannotAdapt(place, `its end token is a new token, which its base lacks (${end})`);
    return { ...metadata, "tokenizer.ggml.eos_token_id": whole(endToken as number) };
  });
}

interface Base {
  name: string;
  path: string;
  sha256: string;
}

const architectureOf = ({ metadata }: GgufHeader) => String(metadata.get("general.architecture"));

function headerOf({ path }: Base): GgufHeader {
  const parts = ggufParts(path).map(checkGguf);
  return {
    metadata: (parts[0] as GgufHeader).metadata,
    tensors: new Map(parts.flatMap(({ tensors }) => [...tensors])),
  };
}

/** llama.cpp would find some of these faults only once the run has begun, and would pass over others. */
function checkFit(place: string, adapter: GgufHeader, base: GgufHeader, baseName: string): void {
  const misfit = (reason: string) =>
    new DocotError(
      `The adapter ${place} does not fit ${baseName}: ${reason}.`,
      "Name the model that it was trained on with --base.",
    );
  if (architectureOf(adapter) !== architectureOf(base))
    throw misfit(`it is for ${architectureOf(adapter)}, not ${architectureOf(base)}`);
  if (adapter.metadata.get("adapter.type") !== "lora" || adapter.metadata.has("adapter.alora.invocation_tokens"))
    throw cannotAdapt(place, "it is not a plain LoRA adapter");
  if (adapter.tensors.size === 0) throw new DocotError(`The adapter ${place} holds no weights.`, "Save it again.");
  for (const name of adapter.tensors.keys()) {
    const weight = name.replace(/\.lora_[ab]$/, "");
    const [a, b] = ["a", "b"].map((half) => adapter.tensors.get(`${weight}.lora_${half}`));
    if (!a || !b) throw cannotAdapt(place, `${name} is not one of a pair of LoRA matrices`);
    const shape = base.tensors.get(weight);
    if (!shape) throw misfit(`that has no ${weight}`);
    const adapted = weight === "token_embd.weight" ? [a[0], b[0]] : [b[0], a[1]];
    if (adapted.join() !== shape.join()) throw misfit(`it is for a ${weight} of [${adapted}], not [${shape}]`);
  }
}

async function convert(folder: string, place: string, base: Base, target: string, { signal }: RunOptions) {
  const header = headerOf(base);
  const architecture = architectureOf(header);
  if (!ARCHITECTURES.includes(architecture))
    throw new DocotError(
      `docot cannot convert the adapter ${place}, since ${base.name} has the architecture ${architecture}.`,
      "Convert it with llama.cpp's convert_lora_to_gguf.py, and give --model the GGUF file.",
    );
  const sources = await listFile(join(folder, ADAPTER_WEIGHTS));
  const tensors = adapterTensors(place, sources, readAdapterConfig(folder, place), header);
  const kind = { "general.architecture": architecture, "general.type": "adapter", "adapter.type": "lora" };
  const shapes = new Map(tensors.map(({ name, shape }) => [name, shape]));
  checkFit(place, { metadata: new Map(Object.entries(kind)), tensors: shapes }, header, base.name);
  const metadata = {
    ...Object.fromEntries(Object.entries(kind).map(([key, value]) => [key, text(value)])),
    // To llama.cpp this means a scale of 1.
    "adapter.lora.alpha": real(0),
    ...(await tokenizerMetadata(folder, place, base.path)),
  };
  await writeGguf(target, { metadata, tensors, quant: "F32" }, { signal });
}

async function ggufOf(model: ModelFiles, base: Base, options: RunOptions): Promise<string> {
  const { folder, files, snapshot } = model;
  if (model.kind === "gguf") {
    const path = join(folder, files[0] as string);
    checkFit(path, checkGguf(path), headerOf(base), base.name);
    return path;
  }
  const target = await conversionPath({ ...model, quant: `lora-${base.sha256.slice(0, 16)}` }, options);
  if (existsSync(target)) return target;
  if (snapshot) await download(snapshot, files, options);
  await convert(folder, snapshot ? `hf:${snapshot.repo.name}` : folder, base, target, options);
  return target;
}

/** An adapter as a GGUF that fits its base, downloaded and converted if need be. */
export async function resolveAdapter(model: ModelFiles, base: Base, options: RunOptions): Promise<Adapter> {
  const path = await ggufOf(model, base, options);
  const { metadata } = checkGguf(path);
  const [template, end] = [metadata.get("tokenizer.chat_template"), metadata.get("tokenizer.ggml.eos_token_id")];
  return {
    path,
    sha256: await fileSha256(path, options),
    bytes: statSync(path).size,
    ...(typeof template === "string" && { templateSource: template }),
    ...(typeof end === "number" && { endToken: end }),
  };
}
