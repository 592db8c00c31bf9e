import { readFileSync } from "node:fs";
import { cannotConvert } from "../refusal.js";
import { Message } from "./protobuf.js";
import { type Token, TokenType } from "./token-table.js";

export interface SentencePieceModel {
  pieces: Token[];
  addsSpace: boolean;
}

// Field numbers in sentencepiece_model.proto.
const MODEL = { pieces: 1, trainer: 2, normaliser: 3 };
const PIECE = { text: 1, score: 2, type: 3 };
const TRAINER = { algorithm: 3, spaceAsSuffix: 24 };
const NORMALISER = { characterMap: 2, addsSpace: 3, removesExtraSpaces: 4 };
const BPE = 2;

function parse(bytes: Buffer) {
  try {
    const model = new Message(bytes);
    const pieces = model.messages(MODEL.pieces).map((piece) => ({
      text: piece.bytes(PIECE.text)?.toString() ?? "",
      score: piece.bytes(PIECE.score)?.readFloatLE() ?? 0,
      type: piece.whole(PIECE.type) ?? TokenType.normal,
    }));
    const [[trainer], [normaliser]] = [model.messages(MODEL.trainer), model.messages(MODEL.normaliser)];
    return trainer && normaliser && { pieces, trainer, normaliser };
  } catch {
    return undefined;
  }
}

export function readSentencePieceModel(file: string): SentencePieceModel {
  const model = parse(readFileSync(file));
  if (!model) throw cannotConvert(file, "it is not a whole SentencePiece model");
  const { pieces, trainer, normaliser } = model;
  if (trainer.whole(TRAINER.algorithm) !== BPE) throw cannotConvert(file, "docot handles only SentencePiece's BPE");
  if (
    normaliser.bytes(NORMALISER.characterMap)?.length ||
    normaliser.whole(NORMALISER.removesExtraSpaces) !== 0 ||
    trainer.whole(TRAINER.spaceAsSuffix)
  ) {
    throw cannotConvert(file, "it normalises text in a way that llama.cpp does not");
  }
  return { pieces, addsSpace: normaliser.whole(NORMALISER.addsSpace) !== 0 };
}

/** Every way to make a piece from two others, best piece first. */
function merges(pieces: Token[]): [string, string][] {
  const normal = pieces.filter(({ type }) => type === TokenType.normal);
  const texts = new Set(normal.map(({ text }) => text));
  return normal
    .toSorted((a, b) => b.score - a.score)
    .flatMap(({ text }) =>
      Array.from({ length: text.length }, (_, cut): [string, string] => [text.slice(0, cut), text.slice(cut)]),
    )
    .filter(([left, right]) => texts.has(left) && texts.has(right));
}

/** The tokenizer.json that transformers 4 makes of a tokenizer.model, but for the BOS. */
export function asTokenizerJson(
  { pieces, addsSpace }: SentencePieceModel,
  settings: { legacy?: boolean | null; add_prefix_space?: boolean | null },
) {
  const prepends = settings.add_prefix_space ?? addsSpace;
  const legacy = settings.legacy ?? true;
  const escapeSpaces = { type: "Replace", pattern: { String: " " }, content: "▁" };
  const normalizers = prepends ? [{ type: "Prepend", prepend: "▁" }, escapeSpaces] : [escapeSpaces];
  const addedTypes = [TokenType.unknown, TokenType.control, TokenType.userDefined];
  return {
    added_tokens: pieces.flatMap(({ text, type }, id) =>
      addedTypes.includes(type)
        ? { id, content: text, special: type !== TokenType.userDefined, normalized: false }
        : [],
    ),
    normalizer: legacy ? { type: "Sequence", normalizers } : null,
    pre_tokenizer: legacy ? null : { type: "Metaspace", prepend_scheme: prepends ? "first" : "never", split: false },
    model: {
      type: "BPE" as const,
      byte_fallback: true,
      vocab: Object.fromEntries(pieces.map(({ text }, id) => [text, id])),
      merges: merges(pieces),
    },
  };
}
