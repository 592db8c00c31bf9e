import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readSentencePieceModel } from "../../../src/engines/models/convert/tokenizer/sentencepiece-model.js";
import { PIECE, sentencePieceModel } from "../../support/checkpoint-files.js";
import { temporaryFile } from "../../support/files.js";

test("a model is read whole, and refused if it is cut at any byte", () => {
  const pieces = [
    { text: "<unk>", score: 0, type: PIECE.unknown },
    { text: "\ufeff", score: -1.5, type: PIECE.normal },
  ];
  const bytes = sentencePieceModel(pieces);
  const path = temporaryFile("tokenizer.model", bytes);
  expect(readSentencePieceModel(path)).toEqual({ pieces, addsSpace: true });
  for (let length = 0; length < bytes.length; length++) {
    writeFileSync(path, bytes.subarray(0, length));
    expect(() => readSentencePieceModel(path)).toThrow("it is not a whole SentencePiece model");
  }
});
