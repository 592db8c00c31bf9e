import { delimiter, join } from "node:path";
import { getLlama } from "node-llama-cpp";
import { expect, onTestFinished, test } from "vitest";
import { randomFor } from "../../../src/base/random.js";
import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { withVocabulary } from "../../../src/engines/llama/vocabulary.js";
import { convertCheckpoint } from "../../../src/engines/models/convert/convert.js";
import { TOKEN, writeCheckpoint } from "../../support/checkpoint.js";
import { temporaryFolder } from "../../support/folders.js";
import { hybridModel } from "../../support/hybrid-model.js";

async function randomModel(quant, edit = undefined, width = undefined) {
  const folder = temporaryFolder();
  writeCheckpoint(folder, { edit, width });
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
    const { settings, numerics } = engine.info;
    return { texts: completions.map(({ reply }) => reply), usage: engine.usage, settings, numerics };
  } finally {
    await engine.close();
  }
}

// Other weight types and architectures can be put to the same test by naming their files.
const moreFiles = process.env.DOCOT_TEST_GGUF?.split(delimiter) ?? [];

const KERNELS = {
  "the default kernels": { tuning: { flashAttention: true } },
  "tiled flash attention": { tuning: { kernels: "llama.cpp", flashAttention: true, tiledPrefill: true } },
  "untiled flash attention": { tuning: { kernels: "llama.cpp", flashAttention: true, tiledPrefill: false } },
  "plain attention": { tuning: { kernels: "llama.cpp", flashAttention: false } },
};
// Its heads are wide enough for docot's own attention.
const WIDE = 256;

test.each(["Q8_0", "F16", ...moreFiles].flatMap((model) => Object.keys(KERNELS).map((kernels) => [model, kernels])))(
  "%s, %s: a reply depends on its prompt alone",
  { timeout: 600_000 },
  async (model, kernels) => {
    const { tuning } = KERNELS[kernels];
    const path = moreFiles.includes(model)
      ? model
      : await randomModel(model, undefined, tuning.kernels ? undefined : WIDE);
    const plain = await replies(path, { plain: true, threads: 1, tuning });
    expect(new Set(plain.texts).size).toBeGreaterThan(8);
    expect(plain.usage.reusedTokens).toBe(0);
    // The first has so few cells that jobs are set back and the cache is compacted.
    for (const [options, cacheTokens] of [
      [{ workers: 1, threads: model === "F16" ? 1 : 2 }, tuning.flashAttention ? 1024 : 3072],
      [{ workers: 2, threads: 1, sequences: 11 }, undefined],
    ]) {
      const tuned = await replies(path, { ...options, tuning: { ...tuning, cacheTokens } });
      expect(tuned.texts).toEqual(plain.texts);
    }
  },
);

test("a hybrid model is batched on separate caches, reuses nothing, and gives the plain mode's replies", async () => {
  const path = await hybridModel(await randomModel("Q8_0"));
  const plain = await replies(path, { plain: true, threads: 1 });
  const tuned = await replies(path, { workers: 1, threads: 1 });
  expect(new Set(plain.texts).size).toBeGreaterThan(8);
  expect(tuned).toMatchObject({
    texts: plain.texts,
    usage: { reusedTokens: 0 },
    settings: { cache: "separate", sequences: 8 },
  });
});

test("each distinct prompt token is evaluated once", async () => {
  const path = await randomModel("Q8_0", undefined, WIDE);
  const prompts = await withVocabulary(path, (vocabulary) =>
    requests().map(({ request }) => vocabulary.tokenize(request.prompt)),
  );
  const distinct = new Set(prompts.flatMap((tokens) => tokens.map((_, end) => tokens.slice(0, end + 1).join())));
  const { usage, numerics } = await replies(path, { threads: 1, tuning: { tiledPrefill: false } });
  // A prompt's last token is evaluated for its logits, even if a longer prompt has it. llama.cpp's kernels may need padding.
  const lastRows = numerics.kernels ? 1 : 8;
  expect(usage.evaluatedTokens).toBeLessThanOrEqual(distinct.size + lastRows * prompts.length);
});

test("tokens and replies are those of node-llama-cpp's own interface", async () => {
  const path = await randomModel("Q8_0");
  const llama = await getLlama({ gpu: false, build: "never", skipDownload: true, logLevel: "disabled" });
  onTestFinished(() => llama.dispose());
  const model = await llama.loadModel({ modelPath: path });
  await withVocabulary(path, (vocabulary) => {
    for (const text of ["", " the end.\n", "<|im_start|>é😀 12<|im_end|>"])
      for (const control of [true, false])
        expect(vocabulary.tokenizeText(text, control)).toEqual(model.tokenize(text, control));
  });

  const [{ request }] = requests();
  const prompt = model.tokenize(request.prompt.message);
  const sequence = (await model.createContext({ contextSize: 1024, threads: 1, flashAttention: false })).getSequence();
  await sequence.evaluateWithoutGeneratingNewTokens(prompt.slice(0, -1));
  const reply = [];
  for await (const token of sequence.evaluate(prompt.slice(-1), { temperature: 0 }))
    if (reply.push(token) === request.maxTokens) break;
  const { texts } = await replies(path, { workers: 1, threads: 1, ...KERNELS["plain attention"] });
  expect(texts[0]).toBe(model.detokenize(reply, true, prompt));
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

test.each([
  [
    ["<|end|>", "<|call|>", "<|return|>"],
    [false, true, true],
  ],
  [
    ["<|end|>", "<|user|>", "<|eot_id|>"],
    [true, false, true],
  ],
])("of the tokens %j, these end a reply: %j", async (names, ends) => {
  const path = await randomModel("Q8_0", ({ tokenizer, settings }) => {
    for (const [at, token] of tokenizer.added_tokens.entries()) token.content = names[at];
    Object.assign(settings, { bos_token: undefined, eos_token: names[2], chat_template: undefined });
  });
  await withVocabulary(path, (vocabulary) => {
    expect(Object.values(TOKEN).map((token) => vocabulary.isEnd(token))).toEqual(ends);
  });
});
