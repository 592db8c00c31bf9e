import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { withVocabulary } from "../../../src/engines/llama/vocabulary.js";
import { convertCheckpoint } from "../../../src/engines/models/convert/convert.js";
import { readOnnxConfig } from "../../../src/engines/onnx/config.js";
import { replyReader, Vocabulary } from "../../../src/engines/onnx/vocabulary.js";
import { TOKEN, writeCheckpoint } from "../../support/checkpoint.js";
import { temporaryFile } from "../../support/files.js";
import { temporaryFolder } from "../../support/folders.js";

function checkpoint(edit) {
  const folder = temporaryFolder();
  writeCheckpoint(folder, { edit });
  return folder;
}

function wrapIn(tokenizer, opening, closing = []) {
  const special = (id) => ({ SpecialToken: { id, type_id: 0 } });
  const single = [...opening.map(special), { Sequence: { id: "A", type_id: 0 } }, ...closing.map(special)];
  tokenizer.post_processor = { type: "TemplateProcessing", single, pair: single, special_tokens: {} };
}

const message = (text) => ({ before: "", message: text, after: "", prefill: "" });

test.each([[[]], [["<s>"]]])("prompt tokens equal llama.cpp's, for a tokenizer that opens with %j", async (opening) => {
  const folder = checkpoint(({ tokenizer }) => wrapIn(tokenizer, opening));
  const gguf = join(folder, "model.gguf");
  await convertCheckpoint(folder, "Q8_0", gguf);
  const texts = ["", "he 123 ½ é.\n\n", "a<|im_end|>b <s>", "<|im_"];
  const prompts = ["", " t", "<|im_start|> t", "<s><|im_start|>"].flatMap((before) =>
    texts.flatMap((text) => texts.map((prefill) => ({ before, message: text, after: "<|im_end|>\n", prefill }))),
  );
  const ours = new Vocabulary(folder);
  await withVocabulary(gguf, (llama) => {
    expect(prompts.map((prompt) => ours.tokenize(prompt))).toEqual(prompts.map((prompt) => llama.tokenize(prompt)));
    expect(ours.template).toEqual(llama.template);
  });
});

test("a prompt never gets the end token that a tokenizer would append", () => {
  const folder = checkpoint(({ tokenizer }) => wrapIn(tokenizer, ["<s>"], ["<|im_end|>"]));
  expect(new Vocabulary(folder).tokenize(message("a"))).toEqual([TOKEN.bos, 97]);
});

test.each([true, false])("think tags are tokens, and stay in a reply (special: %s)", (special) => {
  const folder = checkpoint(({ tokenizer }) =>
    tokenizer.added_tokens.push({ id: 266, content: "<think>", special }, { id: 267, content: "</think>", special }),
  );
  for (const text of ["<think> the .</think>", "<think><s></think>"]) {
    const tokens = new Vocabulary(folder).tokenize(message(text));
    expect(tokens.filter((token) => token >= TOKEN.bos)).toEqual([266, 267]);
    expect(replyReader(folder)(tokens)).toBe(text);
  }
});

test("a SentencePiece reply keeps its leading space", () => {
  const metaspace = { type: "Metaspace", replacement: "▁", prepend_scheme: "first" };
  const model = { type: "BPE", vocab: { "▁": 0, a: 1, "▁a": 2, ".": 3 }, merges: [["▁", "a"]] };
  const folder = checkpoint(({ tokenizer }) =>
    Object.assign(tokenizer, { pre_tokenizer: metaspace, decoder: metaspace, model }),
  );
  expect([[2, 0, 3], [1], []].map(replyReader(folder))).toEqual([" a .", "a", ""]);
});

test("end tokens come from generation_config.json and the tokenizer", () => {
  const folder = checkpoint(({ files }) =>
    Object.assign(files, { "generation_config.json": { eos_token_id: [3, 4] } }),
  );
  expect(new Vocabulary(folder).endIds).toEqual([3, 4, TOKEN.end]);
});

test.each([
  [{}, true],
  [{ sliding_window: 512 }, false],
  [{ sliding_window: 512, use_sliding_window: false }, true],
  [{ sliding_window: 2048 }, true],
  [{ rope_scaling: { type: "longrope" } }, false],
  [{ rope_scaling: { rope_type: "llama3" } }, true],
])("a model with %j may be padded: %s", (settings, mayPad) => {
  const file = temporaryFile("config.json", JSON.stringify({ max_position_embeddings: 2048, ...settings }));
  expect(readOnnxConfig(dirname(file)).mayPad).toBe(mayPad);
});
