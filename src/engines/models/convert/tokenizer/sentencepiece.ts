import { integers, reals, text, texts } from "../gguf-writer.js";
import { cannotConvert } from "../refusal.js";
import type { TokenizerFiles } from "./files.js";
import type { AddedToken, TokenizerJson } from "./schemas.js";
import { spacing } from "./spacing.js";
import { ADDED_SCORE, addedToken, type Token, TokenType, tokenTable } from "./token-table.js";

/** tokenizer.json has no scores. Its merges are in the same order, so their ranks serve. */
function piecesOfMerges({ vocab, merges }: TokenizerJson["model"]): [number, Token][] {
  const scores = new Map<string, number>();
  for (const merge of merges) {
    const piece = typeof merge === "string" ? merge.replace(" ", "") : merge.join("");
    if (!scores.has(piece)) scores.set(piece, -1 - scores.size);
  }
  return Object.entries(vocab).map(([text, id]) => {
    const type = /^<0x[0-9A-F]{2}>$/.test(text) ? TokenType.byte : TokenType.normal;
    return [id, { text, type, score: scores.get(text) ?? ADDED_SCORE - scores.size }];
  });
}

/** Whether a piece is split off before merging is for the list of added tokens to say. */
const piecesOfModel = (pieces: Token[]) =>
  pieces.map((piece, id): [number, Token] => [
    id,
    piece.type === TokenType.userDefined ? { ...piece, type: TokenType.normal } : piece,
  ]);

function addedEntries({ tokenizer, pieces, declaredIds }: TokenizerFiles): [number, Token][] {
  const isControlPiece = ({ id, content }: AddedToken) =>
    pieces?.[id]?.text === content && [TokenType.control, TokenType.unknown].includes(pieces[id].type);
  return tokenizer.added_tokens
    .filter((added) => declaredIds.has(added.id) || !isControlPiece(added))
    .map((added) => {
      const token = addedToken(added);
      // llama.cpp looks for these in the text before it spells spaces as "▁".
      return [added.id, token.type === TokenType.control ? token : { ...token, text: token.text.replaceAll("▁", " ") }];
    });
}

export function sentencePieceVocabulary(files: TokenizerFiles, size: number) {
  const pieces = files.pieces ? piecesOfModel(files.pieces) : piecesOfMerges(files.tokenizer.model);
  const table = tokenTable(files.folder, [...pieces, ...addedEntries(files)], size);
  if (table.filter(({ type }) => type === TokenType.byte).length !== 256)
    throw cannotConvert(files.folder, "its tokenizer does not have a token for every byte");
  const metadata = {
    "tokenizer.ggml.model": text("llama"),
    "tokenizer.ggml.pre": text("default"),
    "tokenizer.ggml.tokens": texts(table.map((token) => token.text)),
    "tokenizer.ggml.scores": reals(table.map((token) => token.score)),
    "tokenizer.ggml.token_type": integers(table.map((token) => token.type)),
  };
  return { table, metadata, ...spacing(files) };
}
