import { existsSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { z } from "zod";
import { DocotError, messageOf } from "../../../../base/errors.js";
import { tokenIds } from "../config.js";
import { cannotConvert } from "../refusal.js";
import { type AddedToken, type Settings, type Step, type TokenizerJson, tokenizerSchema } from "./schemas.js";
import { asTokenizerJson, readSentencePieceModel } from "./sentencepiece-model.js";
import { optional, readChatTemplate, readTokenizerSettings, tokenizerFolder } from "./settings.js";

/** The tokens that transformers adds when it loads the tokenizer. Only older checkpoints need added_tokens.json. */
function declaredTokens(folder: string, settings: Settings): AddedToken[] {
  const { added_tokens_decoder, bos_token, eos_token, unk_token, pad_token, additional_special_tokens } = settings;
  if (added_tokens_decoder) return Object.entries(added_tokens_decoder).map(([id, token]) => ({ ...token, id: +id }));
  const special = [bos_token, eos_token, unk_token, pad_token, ...(additional_special_tokens ?? [])];
  const ids = optional(folder, "added_tokens.json", z.record(z.string(), z.int())) ?? {};
  return Object.entries(ids).map(([content, id]) => ({ id, content, special: special.includes(content) }));
}

function allAddedTokens(folder: string, own: AddedToken[], declared: AddedToken[]): AddedToken[] {
  const byId = new Map(own.map((token) => [token.id, token]));
  for (const token of declared) {
    const known = byId.get(token.id);
    if (known && known.content !== token.content)
      throw cannotConvert(folder, `its files call token ${token.id} both ${known.content} and ${token.content}`);
    byId.set(token.id, { ...known, ...token, special: token.special || known?.special === true });
  }
  return [...byId.values()];
}

/** A checkpoint's tokenizer, gathered from the several files that transformers spreads it over. */
export function readTokenizerFiles(modelFolder: string, vocabularySize = Number.POSITIVE_INFINITY) {
  const folder = tokenizerFolder(modelFolder);
  const settings = readTokenizerSettings(folder);
  const json = optional(folder, "tokenizer.json", tokenizerSchema);
  const modelFile = join(folder, "tokenizer.model");
  // Beside a byte-level tokenizer.json, a tokenizer.model is in another format.
  const hasModel = existsSync(modelFile) && (!json || json.model.byte_fallback);
  const model = hasModel ? readSentencePieceModel(modelFile) : undefined;
  const base: TokenizerJson | undefined = json ?? (model && asTokenizerJson(model, settings));
  if (!base) {
    throw new DocotError(
      `${folder} has neither tokenizer.json nor tokenizer.model.`,
      "Save the tokenizer there, with AutoTokenizer's save_pretrained.",
    );
  }

  const declared = declaredTokens(folder, settings);
  // With only tokenizer.model, a declared token may rename one of its pieces.
  const isRenamed = ({ id, content }: AddedToken) =>
    declared.some((token) => token.id === id && token.content !== content);
  const own = base.added_tokens.filter((token) => json || !isRenamed(token));
  // A token for padding or images is often added without a row in the embedding. No prompt holds it.
  const isStray = ({ id, content }: AddedToken) =>
    id >= vocabularySize && /^\W+(pad|image_soft_token)\W+$/i.test(content);
  const added_tokens = allAddedTokens(folder, own, declared).filter((token) => !isStray(token));

  const generation = optional(modelFolder, "generation_config.json", z.object({ eos_token_id: tokenIds }));
  return {
    folder,
    settings,
    tokenizer: { ...base, added_tokens } as TokenizerJson,
    hasTokenizerJson: json !== undefined,
    pieces: model?.pieces,
    declaredIds: new Set(declared.map(({ id }) => id)),
    chatTemplate: readChatTemplate(modelFolder),
    generationEndIds: [generation?.eos_token_id ?? []].flat(),
  };
}

export type TokenizerFiles = ReturnType<typeof readTokenizerFiles>;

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
