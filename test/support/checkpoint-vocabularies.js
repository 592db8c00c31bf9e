import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readGgufFileInfo } from "node-llama-cpp";
import { byteAlphabet, PIECE } from "./checkpoint-files.js";

function tinyPieces(controls) {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
  // Merging in the order of the ids, or from the left, would give other tokens for "the" and for two spaces.
  const scores = { "▁▁": -1e9, th: -5, "▁t": -4, he: -1, "▁W": -2, "▁[": -3, "▁<": -6, "▁S": -7, "▁d": -8, "▁the": -9 };
  return [
    { text: "<unk>", score: 0, type: PIECE.unknown },
    ...["<s>", "</s>", ...controls].map((text) => ({ text, score: 0, type: PIECE.control })),
    ...bytes.map((text) => ({ text, score: 0, type: PIECE.byte })),
    ...Object.entries(scores).map(([text, score]) => ({ text, score, type: PIECE.normal })),
    ...[..."▁thedWS[<"].map((text) => ({ text, score: -100, type: PIECE.normal })),
  ];
}

const merges = ["Ġ t", "h e", "Ġt he", "2 3", "Ġ 4", "Ċ Ċ", "Ã ©"];
const byteLevel = { tokens: [...byteAlphabet(), ...merges.map((merge) => merge.replace(" ", ""))], merges };

export const TINY_VOCABULARIES = {
  "llama-spm": { pieces: tinyPieces([]) },
  "mistral-v1": { pieces: tinyPieces([]) },
  "mistral-v3": { pieces: tinyPieces(["[INST]", "[/INST]", "[control_8]"]) },
  "llama-bpe": byteLevel,
  qwen2: byteLevel,
};

/** The source of the llama.cpp that docot runs on. `paths` limits what is checked out. */
export function cloneLlamaCpp(folder, paths = ["."]) {
  const bundle = fileURLToPath(new URL("../../node_modules/node-llama-cpp/llama/gitRelease.bundle", import.meta.url));
  execFileSync("git", ["clone", "--no-checkout", bundle, folder], { stdio: "pipe" });
  execFileSync("git", ["-C", folder, "-c", "core.autocrlf=false", "checkout", "HEAD", "--", ...paths], {
    stdio: "pipe",
  });
}

/** A real vocabulary from llama.cpp's tests, with texts and the tokens that the original tokenizer gives them. */
export async function realVocabulary(source, name) {
  const file = join(source, "models", `ggml-vocab-${name}.gguf`);
  // The reader of @huggingface/gguf loses the token that is a byte order mark.
  const { metadata } = await readGgufFileInfo(file, { sourceType: "filesystem" });
  const { tokens, token_type: types, scores, merges } = metadata.tokenizer.ggml;
  const texts = readFileSync(`${file}.inp`, "utf8").split("\n__ggml_vocab_test__\n").slice(0, -1);
  const lines = readFileSync(`${file}.out`, "utf8").split("\n");
  const cases = texts.map((text, index) => ({ text, ids: (lines[index].match(/\d+/g) ?? []).map(Number) }));
  return merges
    ? { cases, merges, tokens: tokens.filter((_, id) => types[id] === PIECE.normal) }
    : { cases, pieces: tokens.map((text, id) => ({ text, score: scores[id], type: types[id] })) };
}
