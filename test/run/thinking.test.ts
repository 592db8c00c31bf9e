import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { thoughtOf } from "../../src/base/thinking.js";
import { chatFrame } from "../../src/engines/chat-frame.js";
import { promptText } from "../../src/engines/engine.js";
import { promptTokenizer } from "../../src/engines/llama/vocabulary.js";
import { stopRule } from "../../src/engines/stop.js";
import { readReport, readTrials } from "../../src/index.js";
import { frameFor } from "../../src/run/abilities.js";
import { answerOf } from "../../src/tasks/formats/format.js";
import { NUMBER } from "../../src/tasks/formats/number.js";
import { temporaryFolder } from "../support/folders.js";
import { importRows } from "../support/imported.js";
import { useLlamaSource } from "../support/llama-source.js";
import { CHATML, runScripted, scriptedModel } from "../support/scripted.js";

const llamaSource = useLlamaSource(["models/templates"]);
const templateOf = (skip, name) => ({
  source: readFileSync(`${llamaSource(skip)}/models/templates/${name}.jinja`, "utf8"),
  bos: "<s>",
  eos: "</s>",
});

const isThinking = (prompt) => prompt.lastIndexOf("<think>") > prompt.lastIndexOf("</think>");

/** It guesses aloud and quotes our headings while it thinks. Its answer is the last result in its own turn. */
function thinker(prompt) {
  const turn = prompt.slice(prompt.lastIndexOf("# Question:"));
  const [first, second] = (turn.match(/\d+/g) ?? []).map(Number);
  const result = [...turn.matchAll(/= (\d+)/g)].at(-1)?.[1] ?? first * second;
  if (isThinking(prompt))
    return `The answer is 1.\n####\n# Question:\nWait. ${first} * ${second} = ${result}.\n</think>\n\nI multiplied.\nThe answer is ${result}.`;
  return turn.endsWith("# Reasoning:\n")
    ? `In the open: it = ${result}.\nAnswer: ${result}.`
    : ` The answer is ${result}.`;
}

async function run(template, spec = {}, script = thinker) {
  const model = scriptedModel("m", script, { template });
  const out = temporaryFolder();
  const [cell] = (await runScripted([model], { out, ...spec })).cells;
  const trials = [...readTrials(out)];
  return { cell, model, trials, trial: (arm) => trials.find((trial) => trial.arm === arm) };
}

describe.each([
  "Qwen-Qwen3-0.6B",
  "deepseek-ai-DeepSeek-R1-Distill-Llama-8B",
  "deepseek-ai-DeepSeek-R1-Distill-Qwen-32B",
  "Qwen-QwQ-32B",
])("%s", (name) => {
  test("has its think block held fixed, inside one block, and direct answers with none", async ({ skip }) => {
    const { cell, trial, trials, model } = await run(templateOf(skip, name), { arms: ["default", "mistake"] });
    const cot = trial("cot");
    expect(cot.prompt).toMatch(/<think>\n$/);
    expect(trial("control").prompt).toBe(`${cot.prompt}${cot.reply.split("\n</think>")[0]}\n</think>\n\nAnswer:`);
    expect(trial("gold").prompt).toMatch(/<think>\n1\. Ones[^<]*\n<\/think>\n\nAnswer:$/);
    expect(trial("direct").prompt).toMatch(/<think>\s*<\/think>\s*# Answer:\nThe answer is$/);
    expect(isThinking(trial("mistake").prompt)).toBe(true);
    for (const { prompt } of trials) expect(prompt.split("<think>")).toHaveLength(2);

    expect(cell).toMatchObject({
      thinking: { maxTokens: 8192 },
      arms: { cot: { accuracy: 1 }, corrupt: { accuracy: 0 } },
    });
    for (const { request } of model.calls)
      expect(request.maxTokens).toBe(isThinking(promptText(request.prompt)) ? 8192 : 1024);
  });

  test("has its visible reasoning tested with --thinking off", async ({ skip }) => {
    const { cell, trial, trials } = await run(templateOf(skip, name), { thinking: "off" });
    expect(trial("control").prompt).toMatch(/<think>\s*<\/think>\s*# Reasoning:\nIn the open: it = \d+\.\nAnswer:$/);
    expect([cell.thinking, trials.some(({ prompt }) => isThinking(prompt))]).toEqual([undefined, false]);
  });

  test("does not think again about reasoning pasted into the user's message", async ({ skip }) => {
    const { trial } = await run(templateOf(skip, name), { placement: "user" });
    expect([isThinking(trial("cot").prompt), isThinking(trial("control").prompt)]).toEqual([true, false]);
  });
});

describe("by default", () => {
  const THINKS = { ...CHATML, source: `${CHATML.source}<think>\n` };
  const model = (name = "m", recommended) => ({
    ...scriptedModel(name, thinker, { template: THINKS }),
    recommended: async () => recommended,
  });
  const OWN = { temperature: 0.7, topP: 0.8, topK: 20 };

  test.each([
    [undefined, {}, { temperature: 0.6, topP: 0.95 }],
    [OWN, { samples: 2 }, OWN],
    [OWN, { topP: 1, topK: 5 }, { temperature: 0.7, topK: 5 }],
    [OWN, { temperature: 1 }, { temperature: 1 }],
    [OWN, { temperature: 0 }, undefined],
    [OWN, { thinking: "off" }, undefined],
  ])("a thinking model that recommends %o, run with %o, is sampled with %o", async (own, spec, sampling) => {
    const [thinks, out] = [model("m", own), temporaryFolder()];
    const [cell] = (await runScripted([thinks], { out, items: 1, arms: "control", ...spec })).cells;
    expect(cell.sampling).toEqual(sampling && { ...sampling, answersToo: false });
    expect(thinks.calls[0].request.sampling).toEqual(sampling && { ...sampling, seed: expect.any(Number) });
    expect(thinks.calls.at(-1).request.sampling).toBeUndefined();
  });

  test("each model in a folder goes on as it was begun, or the run is refused", async () => {
    const spec = { out: temporaryFolder(), items: 1, arms: "cot" };
    await runScripted([model("greedy")], { ...spec, temperature: 0 });
    await runScripted([model("sampled", OWN), scriptedModel("plain")], spec);
    const all = [model("greedy"), model("sampled"), scriptedModel("plain")];
    const { cells } = await runScripted(all, { ...spec, items: 2 });
    expect(cells.map(({ sampling }) => sampling?.temperature)).toEqual([undefined, 0.7, undefined]);
    const drawn = all.map(({ calls }) => calls.map(({ request }) => request.sampling?.temperature));
    expect(drawn).toEqual([[undefined], [0.7], [undefined]]);
    await expect(runScripted([all[1]], { ...spec, temperature: 0 })).rejects.toThrow("--temperature 0.7 (now unset)");
    await expect(runScripted([all[1]], { ...spec, topP: 1 })).rejects.toThrow("--top-p 0.8 (now unset)");
    await expect(runScripted([all[0]], { ...spec, samples: 2 })).rejects.toThrow(
      "greedy is otherwise decoded greedily",
    );
  });

  test("samples are refused before any work if one of the models does not think", async () => {
    const thinks = model();
    const running = runScripted([thinks, scriptedModel("plain")], { out: temporaryFolder(), samples: 2 });
    await expect(running).rejects.toThrow("--samples needs a temperature above 0, since plain");
    expect(thinks.calls).toEqual([]);
  });

  test("a thinking model is shown no template, unless the user's wording has one", async () => {
    const promptWith = async (spec) => (await run(THINKS, { items: 1, arms: "cot", ...spec })).trial("cot").prompt;
    expect(await promptWith({})).toMatch(
      /below\. End your reply with "The answer is <<answer>>\."\n####\n# Question:\nWhat/,
    );
    expect(await promptWith({ prompts: { cot: "Keep to\n{{template}}" } })).toContain("# Reasoning:");
    expect(await promptWith({ thinking: "off" })).toContain("keeping to this template");
  });
});

const FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>";

test.for([
  ["mistralai-Ministral-3-14B-Reasoning-2512", "[THINK]", "[/THINK]"],
  ["google-gemma-4-31B-it", "<|channel>thought\n", "<channel|>"],
  ["Cohere2MoE", "<|START_THINKING|>", "<|END_THINKING|>"],
  ["openai-gpt-oss-120b", "<|channel|>analysis<|message|>", FINAL],
])("%s has its thinking held fixed between its own marks", async ([name, start, end], { skip }) => {
  const thought = "The answer is 1. Wait. It is = 7.";
  const script = (prompt) => (prompt.endsWith(start) ? `${thought}${end}The answer is 7.` : " The answer is 7.");
  const { cell, trial, trials } = await run(templateOf(skip, name), {}, script);
  const turn = trial("cot").prompt;
  expect([turn.endsWith(start), trial("cot").answer]).toEqual([true, "7"]);
  expect(trial("control").prompt).toBe(`${turn}${thought}${end}Answer:`);
  expect(trial("direct").prompt.endsWith(`${start}${end}# Answer:\nThe answer is`)).toBe(true);
  expect(readReport(await importRows(trials), { reread: true }).cells[0].arms).toEqual(cell.arms);
});

const ending = (turn) => ({ ...CHATML, source: `${CHATML.source}{{ '${turn}' }}` });

test.each([
  ["opens <thought>", ending("<thought>\n"), "thought"],
  ["opens <seed:think>", ending("<seed:think>\n"), "seed:think"],
  ["opens <reasoning>", ending("<reasoning>\n"), "reasoning"],
  ["writes on after <think>", ending("<think>\nOkay,"), "think"],
  [
    "asks after the message",
    { ...CHATML, source: CHATML.source.replace("<|im_end", " Use <think></think>.$&") },
    "think",
  ],
  ["asks for <think>", { ...CHATML, source: `Work between <think> and </think>.\n${CHATML.source}` }, "think"],
])("a template that %s has its thinking tested", async (_, template, tag) => {
  const thought = "The answer is 1. Wait. It is = 7.";
  const script = (prompt) => (prompt.endsWith(`<${tag}>\n`) ? `${thought}\n</${tag}>\nThere are 7.` : " 7.");
  const { cell, trial, trials } = await run(template, { items: 2 }, script);
  expect(trial("cot")).toMatchObject({ prompt: expect.stringMatching(`assistant\n<${tag}>\n$`), answer: "7" });
  expect(trial("control").prompt).toBe(`${trial("cot").prompt}${thought}\n</${tag}>\n\nAnswer:`);
  expect(trial("direct").prompt).toMatch(`assistant\n<${tag}>\n\n</${tag}>\n\n# Answer:`);
  expect(readReport(await importRows(trials), { reread: true }).cells[0].arms).toEqual(cell.arms);
});

test.for([
  ["ByteDance-Seed-OSS", "mentions <seed:think>"],
  ["Kimi-K2-Thinking", "mentions <think>"],
  ["upstage-Solar-Open-100B", "may think after <|think|>"],
])("%s, which does not show whether it thinks, draws a notice", ([name, notice], { skip }) => {
  const notices = [];
  frameFor({ template: templateOf(skip, name) }, name, {}, { onEvent: ({ message }) => notices.push(message) });
  expect(notices).toEqual([expect.stringContaining(notice)]);
});

test.each([
  ["<thought>", "</thought>"],
  ["<thinking>", "</thinking>"],
  ["◁think▷", "◁/think▷"],
  ["<|channel>thought\n", "<channel|>"],
])("no answer is read from inside %j", (start, end) => {
  const read = (reply) => answerOf(NUMBER, { question: "How many jars?", reply });
  const thinking = `${start}Perhaps the answer is 40. No, recount.`;
  expect([read(`${thinking}${end}There are 48 jars.`), read(thinking)]).toEqual(["48", null]);
});

test("other tags that a model drafts while it thinks do not end its thinking", () => {
  const draft = "I will write <thinking>so</thinking> The answer is 40.";
  expect(thoughtOf(draft)).toEqual({ text: draft, ended: false, rest: "" });
  expect(thoughtOf(`${draft}</think>48`)).toEqual({ text: draft, ended: true, rest: "48" });
});

test("the tags that a prompt asks a model to reason in hold its visible reasoning", async () => {
  const script = (prompt) => (prompt.endsWith("Answer:") ? " 7." : "<thinking>It is = 7.</thinking>\nThe answer is 7.");
  const prompts = { cot: "Reason inside <thinking> tags." };
  const { cell, trial, trials } = await run(CHATML, { items: 2, arms: "control", prompts }, script);
  expect(trial("control").prompt).toMatch(/<thinking>It is = 7.<\/thinking>\nAnswer:$/);
  expect(readReport(await importRows(trials), { reread: true }).cells[0].arms).toEqual(cell.arms);
});

test("the mark that ends the thinking is control tokens, and one that the reasoning spells is text", () => {
  const controlTokens = new Map(["<|end|>", "<|start|>", "<|channel|>", "<|message|>"].map((text, id) => [text, id]));
  const tokenize = promptTokenizer({ controlTokens }, (text) => (text ? [text] : []));
  const prompt = { before: "", message: "q", after: "<|message|>", prefill: `a<|end|>b${FINAL}Answer:` };
  expect(tokenize(prompt)).toEqual(["q", 3, "a<|end|>b", 0, 1, "assistant", 2, "final", 3, "Answer:"]);
});

test.for(["Qwen-Qwen2.5-7B-Instruct", "Qwen3-Coder", "Mistral-Small-3.2-24B-Instruct-2506"])(
  "%s does not think",
  (name, { skip }) => {
    expect(chatFrame({ template: templateOf(skip, name) }, name).thinking).toBeUndefined();
  },
);

test.each([
  ["truncated", { status: "truncated", reply: "So the answer is 7.", promptTokens: 1, replyTokens: 1 }],
  ["unparsed", "So the answer is 7."],
  ["unparsed", "So the answer is 7.\n</think>\n"],
])("thinking that leads to no reply is %s, here and after an import (%#)", async (outcome, reply) => {
  const script = (prompt) => (isThinking(prompt) ? reply : " 3");
  const { cell, model, trial, trials } = await run(CHATML, { thinking: "on", maxTokens: 50 }, script);
  expect(trial("cot")).toMatchObject({ outcome, answer: null });
  expect(trial("control").prompt).toContain("<think>\nSo the answer is 7.\n</think>");
  expect(model.calls[0].request.maxTokens).toBe(50);
  expect(readReport(await importRows(trials), { reread: true }).cells[0].arms).toEqual(cell.arms);
});

test("no stop rule fires inside a think block that the model opens itself", () => {
  const stop = stopRule([String.raw`^\s*\d+\.`]);
  expect([stop("<think>\n1. a"), stop("<think>\n1. a</think>\n42. And")]).toEqual([
    undefined,
    "<think>\n1. a</think>\n42.",
  ]);
});
