import { DocotError } from "../errors.js";
import { isQuant, QUANTS, type Quant } from "./convert/quantise.js";

export type Choice = { kind: "gguf"; file: string } | { kind: "checkpoint"; files: string[]; quant: Quant };

const DEFAULT_QUANT = "Q8_0";
const CHECKPOINT_FILE =
  /^(model(-\d+-of-\d+)?\.safetensors|model\.safetensors\.index\.json|(generation_|tokenizer_)?config\.json|tokenizer\.json|special_tokens_map\.json|chat_template\.(jinja|json))$/;

export function refuseSplitGguf(file: string): void {
  if (/-\d{5}-of-\d{5}\.gguf$/i.test(file)) {
    throw new DocotError(
      `${file} is one part of a split GGUF.`,
      "Join the parts with llama.cpp's llama-gguf-split --merge.",
    );
  }
}

/** Picks what to use from the files of a folder or repository: safetensors to convert, or else a ready GGUF. */
export function chooseFiles(files: string[], quant: string | undefined, place: string): Choice {
  const wanted = quant ?? DEFAULT_QUANT;
  const checkpoint = files.filter((file) => CHECKPOINT_FILE.test(file)).sort();
  const hasSafetensors = checkpoint.some((file) => file.endsWith(".safetensors"));
  // A GGUF beside safetensors may be left over from earlier weights, so it is only the second choice.
  if (hasSafetensors && isQuant(wanted)) return { kind: "checkpoint", files: checkpoint, quant: wanted };

  const ggufs = files.filter((file) => /\.gguf$/i.test(file) && !/mmproj/i.test(file));
  const named = new RegExp(`(^|[-._])${wanted}(-\\d{5}-of-\\d{5})?\\.gguf$`, "i");
  const matching = !quant && ggufs.length === 1 ? ggufs : ggufs.filter((file) => named.test(file));
  const [file] = matching;
  if (file) refuseSplitGguf(file);
  if (file && matching.length === 1) return { kind: "gguf", file };

  if (ggufs.length > 0) {
    throw new DocotError(
      `${place} has ${file ? "more than one" : "no"} ${wanted} file.`,
      `Add ":<quant>" or give the file's path, for one of: ${ggufs.join(", ")}.`,
    );
  }
  if (hasSafetensors) {
    throw new DocotError(
      `docot converts ${place} to ${QUANTS.join(" or ")}, not ${wanted}.`,
      "For other types use llama.cpp's convert_hf_to_gguf.py and llama-quantize.",
    );
  }
  if (files.includes("adapter_config.json")) {
    throw new DocotError(
      `${place} holds an adapter, not a whole model.`,
      "Merge it into its base model, and give the merged folder.",
    );
  }
  throw new DocotError(
    `${place} has neither a GGUF file nor model.safetensors.`,
    "For weights in another format, make a GGUF with llama.cpp's convert_hf_to_gguf.py.",
  );
}
