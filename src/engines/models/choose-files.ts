import { DocotError } from "../../base/errors.js";
import { ADAPTER_CONFIG, ADAPTER_WEIGHTS } from "./adapter/config.js";
import { isKQuant, isQuant, K_QUANTS, type KQuant, QUANTS, type Quant } from "./convert/quantise.js";
import { ggufParts } from "./gguf-check.js";

export type Choice =
  | { kind: "gguf"; files: string[] }
  | { kind: "adapter"; files: string[] }
  | { kind: "checkpoint"; files: string[]; quant: Quant | KQuant };

/** The top level of a folder or repository. */
export interface Contents {
  files: string[];
  subfolders: string[];
  /** The paths of a subfolder's files, with the subfolder's name in front. */
  filesIn(subfolder: string): Promise<string[]>;
}

const DEFAULT_QUANT = "Q8_0";
export const PYTORCH_WEIGHTS = /^(pytorch_model(-\d+-of-\d+)?|adapter_model)\.bin$/;
export const TOKENIZER_FILE =
  /^(tokenizer\.(json|model)|(tokenizer_config|special_tokens_map|added_tokens)\.json|chat_template\.(jinja|json))$/;
export const CHECKPOINT_FILE = new RegExp(
  `^(model(-\\d+-of-\\d+)?\\.safetensors|model\\.safetensors\\.index\\.json|(generation_)?config\\.json)$|${TOKENIZER_FILE.source}`,
);
const ADAPTER_FILES = [ADAPTER_CONFIG, ADAPTER_WEIGHTS];
const QUANT_FOLDER = /(^|[-._])([IT]?Q\d\w*|B?F16|F32)$/i;

/** A split GGUF counts once, under its first part's name. */
function ggufsAmong(files: string[]): string[] {
  const ggufs = files.filter((file) => /\.gguf$/i.test(file) && !/mmproj/i.test(file));
  return [...new Set(ggufs.map((file) => ggufParts(file)[0] as string))];
}

async function ggufsNamed(quant: string, { files, subfolders, filesIn }: Contents): Promise<string[]> {
  const named = new RegExp(`(^|[-._])${quant}((-\\d{5}-of-\\d{5})?\\.gguf)?$`, "i");
  const atTop = ggufsAmong(files).filter((file) => named.test(file));
  if (atTop.length > 0) return atTop;
  return ggufsAmong((await Promise.all(subfolders.filter((name) => named.test(name)).map(filesIn))).flat());
}

/** Picks what to use from a folder or repository: safetensors to convert, an adapter, or else a ready GGUF. */
export async function chooseFiles(contents: Contents, quant: string | undefined, place: string): Promise<Choice> {
  const { files, subfolders } = contents;
  const wanted = quant ?? DEFAULT_QUANT;
  const checkpoint = files.filter((file) => CHECKPOINT_FILE.test(file)).sort();
  const hasSafetensors = checkpoint.some((file) => file.endsWith(".safetensors"));
  if (!hasSafetensors && ADAPTER_FILES.every((file) => files.includes(file)))
    return { kind: "adapter", files: [...ADAPTER_FILES, ...checkpoint] };
  // A GGUF beside safetensors may be left over from earlier weights, so it is only the second choice.
  if (hasSafetensors && isQuant(wanted)) return { kind: "checkpoint", files: checkpoint, quant: wanted };

  const ggufs = ggufsAmong(files);
  const offered = [...ggufs, ...subfolders.filter((name) => QUANT_FOLDER.test(name)).map((name) => `${name}/`)];
  const isOnlyChoice = !quant && ggufs.length === 1 && offered.length === 1;
  const matching = isOnlyChoice ? ggufs : await ggufsNamed(wanted, contents);
  const [file] = matching;
  if (file && matching.length === 1) return { kind: "gguf", files: ggufParts(file) };
  // A ready K-quant comes first, as it may have been made with an importance matrix.
  if (!file && hasSafetensors && isKQuant(wanted)) return { kind: "checkpoint", files: checkpoint, quant: wanted };

  if (file || offered.length > 0) {
    throw new DocotError(
      `${place} has ${file ? "more than one" : "no"} ${wanted} file.`,
      `Add ":<quant>" or give the file's path, for one of: ${(file ? matching : offered).join(", ")}.`,
    );
  }
  if (hasSafetensors) {
    throw new DocotError(
      `docot converts ${place} to ${[...QUANTS, ...Object.keys(K_QUANTS)].join(", ")}, but not ${wanted}.`,
      "For other types use llama.cpp's convert_hf_to_gguf.py and llama-quantize.",
    );
  }
  if (files.includes(ADAPTER_CONFIG))
    throw new DocotError(
      `${place} has an adapter's config, but no ${ADAPTER_WEIGHTS}.`,
      "Load the adapter with PEFT, and save it again with save_pretrained(folder, safe_serialization=True).",
    );
  if (files.some((file) => PYTORCH_WEIGHTS.test(file))) {
    const name = JSON.stringify(place.replace(/^hf:|(@[^/]*|:\w+)$/g, ""));
    const revision = place.match(/^hf:.*@([^:]+)/)?.[1];
    const load = revision ? `${name}, revision="${revision}"` : name;
    throw new DocotError(
      `${place} has its weights only as PyTorch .bin files, which docot does not read.`,
      `In Python with transformers, run AutoModelForCausalLM.from_pretrained(${load}, torch_dtype="auto").save_pretrained("converted") and AutoTokenizer.from_pretrained(${load}).save_pretrained("converted"). Then give --model converted.`,
    );
  }
  throw new DocotError(
    `${place} has neither a GGUF file nor model.safetensors.`,
    "For weights in another format, make a GGUF with llama.cpp's convert_hf_to_gguf.py.",
  );
}
