import { flag, integers, text, texts } from "../gguf-writer.js";
import { cannotConvert } from "../refusal.js";
import type { TokenizerFiles } from "./files.js";
import { type Step, stepsOf, type TokenizerJson } from "./schemas.js";
import { addedToken, type Token, TokenType, tokenTable } from "./token-table.js";

const splitPattern = (digits: string) =>
  String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const SPLIT_NAMES = new Map([
  [splitPattern(String.raw`\p{N}{1,3}`), "smaug-bpe"],
  [splitPattern(String.raw`\p{N}`), "qwen2"],
]);

function splittingName(steps: Step[]): string | undefined {
  const types = steps.map((step) => step.type).join();
  if (types === "ByteLevel") return "gpt-2";
  if (types === "Digits,ByteLevel" && steps[0]?.individual_digits) return "smollm";
  return types === "Split,ByteLevel" ? SPLIT_NAMES.get(steps[0]?.pattern?.Regex ?? "") : undefined;
}

/** llama.cpp has its ways of splitting text built in, by name. The tokenizer check then proves the choice. */
function preTokenizerName({ folder, tokenizer }: TokenizerFiles): string {
  const steps = stepsOf(tokenizer.pre_tokenizer);
  const name = splittingName(steps);
  if (name && !tokenizer.model.ignore_merges) return name;
  // Only Llama 3's takes a word that is in the vocabulary whole, without merging. Few words show the difference.
  if (name === "smaug-bpe") return "llama-bpe";
  const types = steps.map((step) => step.type).join(" + ") || "none";
  throw cannotConvert(folder, `docot does not know how this tokenizer splits text (${types})`);
}

export const composesAccents = ({ normalizer }: TokenizerJson) =>
  stepsOf(normalizer).some(({ type }) => type === "NFC");

export function byteLevelVocabulary(files: TokenizerFiles, size: number) {
  const { model, added_tokens } = files.tokenizer;
  const pre = preTokenizerName(files);
  const entries = [
    ...Object.entries(model.vocab).map(([text, id]): [number, Token] => [
      id,
      { text, type: TokenType.normal, score: 0 },
    ]),
    ...added_tokens.map((token): [number, Token] => [token.id, addedToken(token)]),
  ];
  const table = tokenTable(files.folder, entries, size);
  const metadata = {
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text(pre),
    "tokenizer.ggml.tokens": texts(table.map((token) => token.text)),
    "tokenizer.ggml.token_type": integers(table.map((token) => token.type)),
    "tokenizer.ggml.merges": texts(model.merges.map((merge) => [merge].flat().join(" "))),
    ...(composesAccents(files.tokenizer) && { "tokenizer.ggml.normalizer.nfc": flag(true) }),
  };
  return { table, metadata, addsSpace: false, chatTemplate: files.chatTemplate };
}
