import type { LlamaConfig } from "./config.js";
import { flag, integers, type Metadata, text, texts, whole } from "./gguf-writer.js";
import { cannotConvert } from "./refusal.js";
import type { TokenizerFiles } from "./tokenizer-files.js";

const TokenType = { normal: 1, control: 3, userDefined: 4, unused: 5 };

interface PreTokenizer {
  type?: string;
  pretokenizers?: PreTokenizer[];
  pattern?: { Regex?: string };
  individual_digits?: boolean;
}

/** llama.cpp has its ways of splitting text built in, by name. The tokenizer check then proves the choice. */
function preTokenizerName({ folder, tokenizer }: TokenizerFiles): string {
  const root = (tokenizer.pre_tokenizer ?? {}) as PreTokenizer;
  const steps = root.pretokenizers ?? [root];
  const types = steps.map((step) => step.type ?? "none").join(" + ");
  if (types === "ByteLevel") return "gpt-2";
  if (types === "Digits + ByteLevel" && steps[0]?.individual_digits) return "smollm";
  if (types === "Split + ByteLevel" && steps[0]?.pattern?.Regex?.includes(String.raw`\p{N}{1,3}`)) return "llama-bpe";
  throw cannotConvert(folder, `docot handles byte-level BPE, and not this tokenizer (pre-tokenizer: ${types})`);
}

function tokenTable({ folder, tokenizer }: TokenizerFiles, size: number) {
  const tokens = Array.from({ length: size }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => TokenType.unused);
  function place(id: number, token: string, type: number): void {
    if (id < 0 || id >= size)
      throw cannotConvert(folder, `the tokenizer has token ${id}, but the model has only ${size}`);
    tokens[id] = token;
    types[id] = type;
  }
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) place(id, token, TokenType.normal);
  for (const { id, content, special } of tokenizer.added_tokens) {
    // Fine-tuning scripts often add chat markers without calling them special.
    place(id, content, special || /^<[|｜].*[|｜]>$/.test(content) ? TokenType.control : TokenType.userDefined);
  }
  return { tokens, types };
}

/** The tokenizer as GGUF metadata, and every token that ends a reply. */
export function convertVocabulary(
  files: TokenizerFiles,
  config: LlamaConfig,
  addsBos: boolean,
): { metadata: Metadata; endIds: number[] } {
  const pre = preTokenizerName(files);
  const { tokens, types } = tokenTable(files, config.vocab_size);
  const idOf = (token?: string | null) => (token && tokens.includes(token) ? tokens.indexOf(token) : undefined);
  const { settings, chatTemplate, generationEndIds } = files;

  const modelEndIds = generationEndIds.length > 0 ? generationEndIds : [config.eos_token_id ?? []].flat();
  const endIds = [...new Set([idOf(settings.eos_token) ?? [], modelEndIds].flat())];
  const specialIds = {
    bos: idOf(settings.bos_token) ?? config.bos_token_id ?? undefined,
    eos: endIds[0],
    eot: endIds[1],
    eom: endIds[2],
    unknown: idOf(settings.unk_token),
    padding: idOf(settings.pad_token),
  };
  if (specialIds.eos === undefined) throw cannotConvert(files.folder, "it names no end token");

  const metadata: Metadata = {
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text(pre),
    "tokenizer.ggml.tokens": texts(tokens),
    "tokenizer.ggml.token_type": integers(types),
    "tokenizer.ggml.merges": texts(files.tokenizer.model.merges.map((merge) => [merge].flat().join(" "))),
    "tokenizer.ggml.add_bos_token": flag(addsBos),
    "tokenizer.ggml.add_space_prefix": flag(false),
    "tokenizer.ggml.clean_spaces": flag(settings.clean_up_tokenization_spaces === true),
    ...(chatTemplate && { "tokenizer.chat_template": text(chatTemplate) }),
  };
  for (const [role, id] of Object.entries(specialIds)) {
    if (id !== undefined) metadata[`tokenizer.ggml.${role}_token_id`] = whole(id);
  }
  return { metadata, endIds };
}
