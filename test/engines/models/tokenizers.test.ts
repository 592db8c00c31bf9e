import { expect, test } from "vitest";
import { chatFrame } from "../../../src/engines/chat-frame.js";
import { convertFamily } from "../../support/checkpoint-converted.js";
import { added, decoderOf, sentencePieceModel } from "../../support/checkpoint-files.js";
import { TINY_VOCABULARIES } from "../../support/checkpoint-vocabularies.js";

const { pieces } = TINY_VOCABULARIES["llama-spm"];

/** The tokens of a prompt, with bars between them. Bytes are shown as their characters. */
async function spell({ readMetadata, vocabulary }) {
  const frame = chatFrame(vocabulary, "model");
  const ids = vocabulary.tokenize({ ...(frame.thinking ?? frame), message: "Why the", prefill: "So" });
  const tokens = (await readMetadata())["tokenizer.ggml.tokens"];
  const character = (_, hex) => String.fromCharCode(Number.parseInt(hex, 16));
  return ids.map((id) => tokens[id].replace(/^<0x(..)>$/, character)).join("¦");
}

test.each([
  ["llama-2-7b", /^<s>¦▁\[¦I.*\]¦▁W¦h¦y¦▁the¦▁\[.*\]¦S¦o$/],
  ["llama-2-json-only", /^<s>¦▁\[¦I.*\]¦▁W¦h¦y¦▁the¦▁\[.*\]¦S¦o$/],
  ["mistral-v0.1", /^<s>¦▁W¦h¦y¦▁the¦\n¦S¦o$/],
  ["zephyr", /^<s>¦▁<¦.*▁the¦<\/s>¦▁¦\n¦</s],
  ["zephyr-not-legacy", /^<s>¦▁<¦.*▁the¦<\/s>¦\n¦</s],
  ["mistral-model-only", /^<s>¦<\|im_start\|>¦▁¦u.*▁the¦<\|im_end\|>¦▁¦\n/s],
  ["mistral-v0.3", /^<s>¦\[INST\]¦▁W¦h¦y¦▁the¦\[\/INST\]¦S¦o$/],
  ["llama-3", /^<\|begin_of_text\|>¦<\|start_header_id\|>¦u/],
  ["qwen3", /^<\|im_start\|>¦u/],
  ["r1-qwen", /^<｜begin▁of▁sentence｜>¦<｜User｜>¦W.*<｜Assistant｜>¦<think>¦Ċ¦S¦o$/],
])("%s: a prompt has the BOS and the spaces of the checkpoint's tokenizer", async (name, expected) => {
  const converted = await convertFamily(name);
  expect(await spell(converted)).toMatch(expected);
  expect(converted.notices).toEqual([]);
});

test("think tokens are text that the model may write, and chat markers are control tokens", async () => {
  const edit = ({ "tokenizer.json": tokenizer }) => tokenizer.added_tokens.splice(-2);
  const metadata = await (await convertFamily("qwen3", { edit })).readMetadata();
  const typeOf = (token) => metadata["tokenizer.ggml.token_type"][metadata["tokenizer.ggml.tokens"].indexOf(token)];
  expect(["<think>", "</think>", "<|im_end|>", "<|fim_prefix|>", "[PAD299]"].map(typeOf)).toEqual([4, 4, 3, 3, 5]);
});

test("a BOS that only tokenizer_config.json asks for is added", async () => {
  const { vocabulary } = await convertFamily("r1-llama");
  const [first] = vocabulary.tokenize({ before: "", message: "Why", after: "", prefill: "" });
  expect(vocabulary.piece(first).toString()).toBe("<｜begin▁of▁sentence｜>");
});

test("a space that llama.cpp cannot place is reported", async () => {
  const edit = (files) => Object.assign(files["tokenizer.json"].pre_tokenizer, { prepend_scheme: "always" });
  const { notices } = await convertFamily("mistral-v0.3", { edit });
  expect(notices).toEqual([expect.stringMatching(/\[INST\] ▁ ▁W .* own tokenizer as .*\[INST\] ▁W /)]);
});

test("early files, with normalised control tokens or an EOS after each text, give the same prompt", async () => {
  function edit({ "tokenizer.json": tokenizer, "tokenizer_config.json": settings }) {
    for (const token of tokenizer.added_tokens) token.normalized = true;
    tokenizer.post_processor.single.push({ SpecialToken: { id: "</s>", type_id: 0 } });
    settings.add_eos_token = true;
    settings.added_tokens_decoder = decoderOf(tokenizer.added_tokens);
  }
  const early = await convertFamily("zephyr", { edit });
  expect([await spell(early), early.notices]).toEqual([await spell(await convertFamily("zephyr")), []]);
});

const withModel = (model) => (files) => Object.assign(files, { "tokenizer.model": model });
const declaring = (token) => (files) =>
  Object.assign(files["tokenizer_config.json"].added_tokens_decoder, decoderOf([token]));

test.each([
  ["only SentencePiece's BPE", "zephyr", withModel(sentencePieceModel(pieces, { algorithm: 1 }))],
  ["normalises text", "zephyr", withModel(sentencePieceModel(pieces, { removesExtraSpaces: 1 }))],
  ["not a whole SentencePiece model", "zephyr", withModel(sentencePieceModel(pieces).subarray(0, 999))],
  [
    "different tokens",
    "zephyr",
    withModel(sentencePieceModel(pieces.map((each) => ({ ...each, score: -each.score })))),
  ],
  ["a token for every byte", "llama-2-json-only", (files) => delete files["tokenizer.json"].model.vocab["<0x41>"]],
  ["splits text", "mistral-v0.1", (files) => Object.assign(files["tokenizer.json"].pre_tokenizer, { split: true })],
  ["neither tokenizer.json nor tokenizer.model", "mistral-model-only", withModel(undefined)],
  ["the model has only", "zephyr", declaring(added(pieces.length, "<|im_end|>"))],
  ["both </s> and <eos>", "zephyr", declaring(added(2, "<eos>"))],
  ['"<think>" twice', "qwen3", declaring(added(299, "<think>"))],
  ["different tokens", "qwen3", declaring({ ...added(299, "<more>"), rstrip: true })],
])("refuses a tokenizer: %s", async (reason, name, edit) => {
  await expect(convertFamily(name, { edit })).rejects.toThrow(reason);
});
