import { dirname } from "node:path";
import { expect, test } from "vitest";
import { ServerVocabulary } from "../../src/engines/http/vocabulary.js";
import { Vocabulary } from "../../src/engines/onnx/vocabulary.js";
import { convertFamily } from "../support/checkpoint-converted.js";

const BOS = "<|begin_of_text|>";
const HEADER = "<|start_header_id|>user<|end_header_id|>";

test("every engine gives Llama 3's BOS once, but not to a chat format that was trained without it", async () => {
  const { vocabulary, path } = await convertFamily("llama-3");
  const [bos] = vocabulary.tokenizeText(BOS, true);
  const served = await ServerVocabulary.open({
    encode: async (text, wrapped) => vocabulary.tokenizeText(wrapped ? BOS + text : text, true),
    decode: async () => BOS,
    isControl: async () => true,
  });
  const formats = [
    ["<|user|>\n", "\n<|assistant|>\n", 0],
    [`${BOS}<|user|>\n`, "\n<|assistant|>\n", 1],
    [BOS + HEADER, "<|eot_id|>", 1],
    [HEADER, "<|eot_id|>", 1],
    ["", "\n", 1],
  ];
  for (const engine of [vocabulary, served, new Vocabulary(dirname(path))]) {
    for (const [before, after, count] of formats) {
      const tokens = await engine.tokenize({ before, message: "Why", after, prefill: "" });
      expect(tokens.filter((token) => token === bos)).toHaveLength(count);
    }
  }
});
