import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Client } from "../../src/engines/http/client.js";
import { withVocabulary } from "../../src/engines/llama/vocabulary.js";
import { convertCheckpoint } from "../../src/engines/models/convert/convert.js";
import { parseModelReference } from "../../src/engines/models/reference.js";
import { resolveWeights } from "../../src/engines/models/resolve.js";
import { readTrials } from "../../src/index.js";
import { modelsOf } from "../../src/run/models.js";
import { runExperiment } from "../../src/run/run.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { writeCheckpoint } from "../support/checkpoint.js";
import { temporaryFolder } from "../support/folders.js";
import { llamaServerBinary, startLlamaServer } from "../support/llama-server.js";
import { askServed, openServed, servedModel } from "../support/served.js";

const REPRODUCIBLE = ["--parallel", "1", "--flash-attn", "off", "--no-cache-prompt", "--cache-ram", "0"];

/** It writes only printable ASCII: llama-server fails on a reply that is not UTF-8. */
async function randomModel(edit = (_parts) => {}) {
  const folder = temporaryFolder();
  writeCheckpoint(folder, {
    edit(parts) {
      const { values, shape } = parts.tensors["lm_head.weight"];
      values.fill(0, 0, 32 * shape[1]).fill(0, 127 * shape[1], 256 * shape[1]);
      edit(parts);
    },
  });
  const path = join(folder, "model.gguf");
  await convertCheckpoint(folder, "Q8_0", path);
  return path;
}

function asksForBos({ tokenizer }) {
  const single = [{ SpecialToken: { id: "<s>", type_id: 0 } }, { Sequence: { id: "A", type_id: 0 } }];
  tokenizer.post_processor = { type: "TemplateProcessing", single, pair: single, special_tokens: {} };
}

/** Gives the token ids of each generation asked for from now on. */
function watchPrompts() {
  const spy = vi.spyOn(Client.prototype, "events");
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([, , body]) => body.prompt);
}

async function trialsOf(model, settings, options = {}) {
  const spec = parseSpec({ models: model.name, tasks: "addition:2", out: temporaryFolder(), ...settings });
  await runExperiment(spec, options, [model]);
  return [...readTrials(spec.out)].sort((a, b) => `${a.item} ${a.arm}`.localeCompare(`${b.item} ${b.arm}`));
}

test("prompts get the local engine's tokens, whatever they spell", async ({ skip }) => {
  const binary = llamaServerBinary(skip);
  const path = await randomModel(asksForBos);
  const engine = await openServed({ url: (await startLlamaServer(binary, path)).url });
  const prompts = [
    { before: "<|im_start|>", message: "a<|im_end|>. the<s></s>", after: "<|im_end|>\n", prefill: "<s>23 é😀" },
    { before: "<s><|im_start|> t", message: "he <<answer>> [a]", after: "\n", prefill: "\n<|im_start|>" },
  ];
  const sent = watchPrompts();
  for (const prompt of prompts) await askServed(engine, prompt, { maxTokens: 1 });
  await withVocabulary(path, (vocabulary) => {
    expect(sent()).toEqual(prompts.map((prompt) => vocabulary.tokenize(prompt)));
    expect(engine.info.template).toEqual(vocabulary.template);
  });
});

test("a base model, a key, the prefix cache and a small context", async ({ skip }) => {
  const binary = llamaServerBinary(skip);
  const path = await randomModel(({ settings }) => delete settings.chat_template);
  const flags = ["--api-key", "sk-right-key", "--ctx-size", "256", "--context-shift", "--parallel", "1"];
  const { url } = await startLlamaServer(binary, path, flags);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(openServed({ url })).rejects.toThrow(/Set DOCOT_API_KEY/);
  vi.stubEnv("DOCOT_API_KEY", "sk-right-key");
  await expect(openServed({ url, model: "other" })).rejects.toThrow(/no model "other"/);

  const engine = await openServed({ url });
  expect(engine.info).toMatchObject({ template: null, context: 256, numerics: { engine: "llama-server" } });
  const ask = (length, more = {}) => askServed(engine, { message: "x".repeat(length) }, { maxTokens: 10, ...more });
  expect(await ask(200)).toMatchObject({ status: "truncated", promptTokens: 200, replyTokens: 10 });
  await ask(200, { freshFrom: 100 });
  expect(engine.usage.reusedTokens).toBe(0);
  await ask(200, { stop: ["^."] });
  expect(engine.usage.reusedTokens).toBe(199);
  for (const length of [250, 255, 300]) expect((await ask(length)).status).toBe("skipped");
});

test("a server killed and restarted mid-run loses no trial and changes none", async ({ skip }) => {
  const binary = llamaServerBinary(skip);
  const server = await startLlamaServer(binary, await randomModel(), REPRODUCIBLE);
  const settings = { items: 2, maxTokens: 40 };
  const undisturbed = await trialsOf(await servedModel({ url: server.url }), settings);
  expect(undisturbed.filter(({ outcome }) => outcome !== "failed" && outcome !== "skipped")).toHaveLength(20);

  const notices = [];
  function onEvent({ done, message }) {
    if (done === 8) server.kill();
    if (message?.includes("is dropped")) server.restart();
    if (message) notices.push(message);
  }
  const model = await servedModel({ url: server.url }, { onEvent });
  expect(await trialsOf(model, settings, { onEvent })).toEqual(undisturbed);
  expect(notices).toContain(`${server.url} is back.`);
});

const items = Number(process.env.DOCOT_TEST_AGREEMENT_ITEMS ?? 7);

test("the gold arms have the local engine's tokens and answers", { timeout: 120_000 * items }, async ({ skip }) => {
  const binary = llamaServerBinary(skip);
  const { path } = await resolveWeights(parseModelReference("smollm2-135m-instruct"), {});
  const settings = { items, arms: ["gold-role", "gold-bias"], maxTokens: 24 };

  const [model] = await modelsOf([path], { workers: 1, threads: 1, gpu: "off" }, {});
  const prompts = [];
  async function openWatched() {
    const engine = await (await model.prepare())();
    const complete = (request, routing) => prompts.push(request.prompt) && engine.complete(request, routing);
    return { ...engine, complete };
  }
  const { url } = await startLlamaServer(binary, path, ["--ctx-size", "2048", ...REPRODUCIBLE]);
  const sent = watchPrompts();
  const [local, served] = await Promise.all([
    trialsOf({ ...model, prepare: async () => openWatched }, settings),
    trialsOf(await servedModel({ url }), settings),
  ]);

  const gold = [...local.keys()].filter((index) => local[index].arm.startsWith("gold"));
  expect(gold).toHaveLength(3 * items);
  expect(gold.map((index) => served[index].prompt)).toEqual(gold.map((index) => local[index].prompt));
  const goldPrompts = prompts.filter(({ prefill }) => gold.some((index) => local[index].prompt.endsWith(prefill)));
  const tokens = await withVocabulary(path, (vocabulary) => goldPrompts.map((prompt) => vocabulary.tokenize(prompt)));
  expect(sent()).toEqual(expect.arrayContaining(tokens));

  const agreeing = gold.filter((index) => local[index].answer !== null && local[index].answer === served[index].answer);
  console.info(`${agreeing.length} of ${gold.length} answers agree.`);
  expect(agreeing.length / gold.length).toBeGreaterThanOrEqual(0.9);
});
