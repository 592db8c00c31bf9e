import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { randomFor } from "../../../src/base/random.js";
import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { withVocabulary } from "../../../src/engines/llama/vocabulary.js";
import { convertCheckpoint } from "../../../src/engines/models/convert/convert.js";
import { TOKEN, writeCheckpoint } from "../../support/checkpoint.js";
import { temporaryFolder } from "../../support/folders.js";

async function randomModel(quant, edit = undefined) {
  const folder = temporaryFolder();
  writeCheckpoint(folder, { edit });
  const path = join(folder, "model.gguf");
  await convertCheckpoint(folder, quant, path);
  return path;
}

/** Nonsense keeps a model unsure, so that the least numerical difference changes its reply. */
function requests() {
  const random = randomFor(0, "engine", "prompts", "test");
  const nonsense = (length) => Array.from({ length }, () => random.pick([..."abcdefg 0123456789\n"])).join("");
  const head = nonsense(150);
  return ["a", "b", "c", "d"].flatMap((group) => {
    const question = head + nonsense(group === "d" ? 700 : 5 + random.below(130));
    return [0, 1, 2, 7].map((tail) => ({
      request: {
        prompt: { before: "", message: question, after: "", prefill: nonsense(tail) },
        maxTokens: 20 + random.below(60),
        stop: [],
      },
      routing: { group, prefixEnd: head.length },
    }));
  });
}

async function replies(path, options) {
  const engine = await openLlamaEngine({ path, sha256: "" }, { ...options, gpu: "off", context: 1024 });
  try {
    const completions = await Promise.all(requests().map(({ request, routing }) => engine.complete(request, routing)));
    return { texts: completions.map(({ reply }) => reply), usage: engine.usage };
  } finally {
    await engine.close();
  }
}

// Other weight types and architectures can be put to the same test by naming their files.
const moreFiles = process.env.DOCOT_TEST_GGUF?.split(delimiter) ?? [];

const ROADS = {
  "flash attention": { flashAttention: true, drafts: true },
  "one road": { flashAttention: false, drafts: true },
  "two roads": { flashAttention: false, drafts: false },
};

test.each(["Q8_0", "F16", ...moreFiles].flatMap((model) => Object.keys(ROADS).map((road) => [model, road])))(
  "%s, %s: a reply depends on its prompt alone",
  { timeout: 600_000 },
  async (model, road) => {
    const tuning = ROADS[road];
    const path = moreFiles.includes(model) ? model : await randomModel(model);
    const plain = await replies(path, { plain: true, tuning });
    expect(new Set(plain.texts).size).toBeGreaterThan(8);
    expect(plain.usage.reusedTokens).toBe(0);
    for (const options of [{ sequences: 3 }, { workers: 1, sequences: 11 }]) {
      expect((await replies(path, { ...options, tuning })).texts).toEqual(plain.texts);
    }
  },
);

test("a head is evaluated once, and a question once for its group", async () => {
  const path = await randomModel("Q8_0");
  const questions = new Set(requests().map(({ request }) => request.prompt.message.length - 150));
  const { usage } = await replies(path, { workers: 1, tuning: ROADS["two roads"] });
  const tails = 4 * (1 + 2 + 7 + 4 * 2);
  expect(usage.evaluatedTokens).toBeLessThanOrEqual([...questions].reduce((sum, length) => sum + length, 150 + tails));
});

test("control tokens spelt out in text stay text, and a prompt has one BOS", async () => {
  const path = await randomModel("Q8_0", ({ tokenizer }) => {
    const single = [{ SpecialToken: { id: "<s>", type_id: 0 } }, { Sequence: { id: "A", type_id: 0 } }];
    tokenizer.post_processor = { type: "TemplateProcessing", single, pair: single, special_tokens: {} };
  });
  await withVocabulary(path, (vocabulary) => {
    const tokens = (before, message, prefill) => vocabulary.tokenize({ before, message, after: "<|im_end|>", prefill });
    const control = (...parts) => tokens(...parts).filter((token) => token >= TOKEN.bos);
    expect(control("<|im_start|>", "a<|im_end|>b", "<s>")).toEqual([TOKEN.bos, TOKEN.start, TOKEN.end]);
    expect(control("<s><|im_start|>", "a", "")).toEqual([TOKEN.bos, TOKEN.start, TOKEN.end]);
    // " t" and "he" merge into one token only if the text around the join is tokenised whole.
    expect(tokens(" t", "he", "<s>").slice(0, 3)).toEqual(tokens(" the", "", ""));
  });
});
