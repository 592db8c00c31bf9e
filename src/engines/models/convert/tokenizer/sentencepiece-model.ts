import { readFileSync } from "node:fs";
import protobuf from "protobufjs";
import { cannotConvert } from "../refusal.js";
import { type Token, TokenType } from "./token-table.js";

export interface SentencePieceModel {
  pieces: Token[];
  addsSpace: boolean;
}

/** The fields of sentencepiece_model.proto that matter here, with its numbers and defaults. */
const SCHEMA = `
  syntax = "proto2";
  message Model {
    repeated Piece pieces = 1;
    required Trainer trainer = 2;
    required Normaliser normaliser = 3;
  }
  message Piece {
    optional string text = 1;
    optional float score = 2;
    optional int32 type = 3 [default = ${TokenType.normal}];
  }
  message Trainer {
    optional int32 algorithm = 3;
    optional bool spaceAsSuffix = 24;
  }
  message Normaliser {
    optional bytes characterMap = 2;
    optional bool addsSpace = 3 [default = true];
    optional bool removesExtraSpaces = 4 [default = true];
  }`;

interface Model {
  pieces: Token[];
  trainer: { algorithm: number; spaceAsSuffix: boolean };
  normaliser: { characterMap: Uint8Array; addsSpace: boolean; removesExtraSpaces: boolean };
}

const BPE = 2;

function decode(file: string): Model {
  // Until the schema is resolved, `required` has no effect.
  const type = protobuf.parse(SCHEMA).root.resolveAll().lookupType("Model");
  const bytes = readFileSync(file);
  try {
    return type.toObject(type.decode(bytes), { defaults: true }) as Model;
  } catch {
    throw cannotConvert(file, "it is not a whole SentencePiece model");
  }
}

export function readSentencePieceModel(file: string): SentencePieceModel {
  const { pieces, trainer, normaliser } = decode(file);
  if (trainer.algorithm !== BPE) throw cannotConvert(file, "docot handles only SentencePiece's BPE");
  if (normaliser.characterMap.length > 0 || normaliser.removesExtraSpaces || trainer.spaceAsSuffix)
    throw cannotConvert(file, "it normalises text in a way that llama.cpp does not");
  return { pieces, addsSpace: normaliser.addsSpace };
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
