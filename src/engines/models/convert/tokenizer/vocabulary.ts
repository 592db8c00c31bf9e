import type { ModelConfig } from "../config.js";
import { flag, type Metadata, text, whole } from "../gguf-writer.js";
import { cannotConvert } from "../refusal.js";
import { byteLevelVocabulary } from "./byte-level.js";
import { type OwnTokenizer, ownTokenizer, type TokenizerFiles } from "./files.js";
import { sentencePieceVocabulary } from "./sentencepiece.js";
import type { Token } from "./token-table.js";

export interface ConvertedVocabulary {
  metadata: Metadata;
  table: Token[];
  /** Every token that ends a reply. */
  endIds: number[];
  own: OwnTokenizer;
}

/** The tokenizer as GGUF metadata. */
export function convertVocabulary(files: TokenizerFiles, config: ModelConfig): ConvertedVocabulary {
  const { settings, tokenizer, generationEndIds } = files;
  const convert = tokenizer.model.byte_fallback ? sentencePieceVocabulary : byteLevelVocabulary;
  const { table, metadata: tokenMetadata, addsSpace, chatTemplate } = convert(files, config.vocab_size);
  const own = ownTokenizer(files);
  function idOf(name?: string | null): number | undefined {
    const id = table.findIndex((token) => token.text === name);
    return id < 0 ? undefined : id;
  }

  const modelEndIds = generationEndIds.length > 0 ? generationEndIds : [config.eos_token_id ?? []].flat();
  const endIds = [...new Set([idOf(settings.eos_token) ?? [], modelEndIds].flat())];
  const specialIds = {
    bos: own.bos ?? idOf(settings.bos_token) ?? config.bos_token_id ?? undefined,
    eos: endIds[0],
    eot: endIds[1],
    eom: endIds[2],
    unknown: idOf(settings.unk_token),
    padding: idOf(settings.pad_token),
  };
  if (specialIds.eos === undefined) throw cannotConvert(files.folder, "it names no end token");

  const metadata: Metadata = {
    ...tokenMetadata,
    "tokenizer.ggml.add_bos_token": flag(own.bos !== undefined),
    "tokenizer.ggml.add_space_prefix": flag(addsSpace),
    "tokenizer.ggml.clean_spaces": flag(settings.clean_up_tokenization_spaces === true),
    ...(chatTemplate && { "tokenizer.chat_template": text(chatTemplate) }),
  };
  for (const [role, id] of Object.entries(specialIds)) {
    if (id !== undefined) metadata[`tokenizer.ggml.${role}_token_id`] = whole(id);
  }
  return { metadata, table, endIds, own };
}
