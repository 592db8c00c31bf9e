import { Tokenizer } from "@huggingface/tokenizers";
import { messageOf } from "../../../../base/errors.js";
import { cannotConvert } from "../refusal.js";
import type { TokenizerFiles } from "./files.js";
import type { AddedToken, Step } from "./schemas.js";

/** The checkpoint's own tokenizer, which gives the ids that the model was trained on. */
export interface OwnTokenizer {
  /** The token that opens every text, if one does. */
  bos: number | undefined;
  /** With no BOS, and no EOS: fine-tuning scripts ask for one, but a prompt must not end in it. */
  encode(text: string): number[];
}

/** This library's Digits step knows only 0-9. The one that models are trained with takes any numeral, such as "½". */
function withAllNumerals(_key: string, step: Step | null) {
  if (step?.type !== "Digits") return step;
  const pattern = { Regex: step.individual_digits ? "\\p{N}" : "\\p{N}+" };
  return { type: "Split", pattern, behavior: "Isolated", invert: false };
}

/** Early Llama 2 and Mistral files call these normalised, by which "</s>" is found only after a space. */
const asSentencePieceHasIt = (token: AddedToken) =>
  ["<unk>", "<s>", "</s>"].includes(token.content) ? { ...token, normalized: false } : token;

function load({ folder, tokenizer, settings }: TokenizerFiles): Tokenizer {
  try {
    const pre_tokenizer = JSON.parse(JSON.stringify(tokenizer.pre_tokenizer ?? null, withAllNumerals));
    const added_tokens = tokenizer.added_tokens.map(asSentencePieceHasIt);
    const unset = { normalizer: null, post_processor: null, decoder: null };
    return new Tokenizer({ ...unset, ...tokenizer, pre_tokenizer, added_tokens }, settings);
  } catch (error) {
    throw cannotConvert(folder, `its tokenizer cannot be used (${messageOf(error)})`);
  }
}

export function ownTokenizer(files: TokenizerFiles): OwnTokenizer {
  const own = load(files);
  const encode = (text: string) => own.encode(text, { add_special_tokens: false }).ids;
  const [first] = own.encode("a").ids;
  const processorBos = first === encode("a")[0] ? undefined : first;

  // In transformers 4, Llama's tokenizer class puts its setting before tokenizer.json. DeepSeek's distils rely on that.
  const { tokenizer_class, add_bos_token, bos_token } = files.settings;
  const classSetting = tokenizer_class?.startsWith("LlamaTokenizer") ? add_bos_token : undefined;
  const setting = files.hasTokenizerJson ? classSetting : (add_bos_token ?? true);
  if (setting === false) return { bos: undefined, encode };
  return { bos: processorBos ?? (setting ? own.token_to_id(bos_token ?? "<s>") : undefined), encode };
}
