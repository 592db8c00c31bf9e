import { Template } from "@huggingface/jinja";
import { describe, expect, test } from "vitest";
import { chatFrame } from "../../../src/engines/chat-frame.js";
import { startFakeServer } from "../../support/fake-server.js";
import { FAKE_TOKEN, fakeTokenizer } from "../../support/fake-tokenizer.js";
import { temporaryFile } from "../../support/files.js";
import { CHATML } from "../../support/scripted.js";
import { askServed, openServed } from "../../support/served.js";

const MESSAGE = "{{ messages[0].content }}";
const frameOf = (template) => chatFrame({ template }, "m");
const localFrame = (source) => frameOf({ source, bos: "<s>", eos: "</s>" });

async function templateOf(settings, entry = {}) {
  const { url } = await startFakeServer(settings);
  return (await openServed({ url, ...entry })).info.template;
}

describe.each(["vllm", "llama-server", "sglang"])("%s", (profile) => {
  test.each([
    ["ChatML", CHATML.source, false],
    ["Llama 2's", `{{ bos_token }}[INST] ${MESSAGE} [/INST]`, true],
    ["Zephyr's", `{{ bos_token }}<|user|>\n${MESSAGE}{{ eos_token }}\n<|assistant|>\n`, true],
    ["one with Jinja's marks", `{{ '{% "a" \\\\n }}' }}\n  ${MESSAGE}\n\n`, false],
    ["one with the date", `{{ strftime_now("%d %b %Y, %Y-%m-%d, %B %d, %Y") }}${MESSAGE}`, false],
  ])("%s template gives the local frame", async (_, template, sentencePiece) => {
    expect(frameOf(await templateOf({ profile, template, sentencePiece }))).toEqual(localFrame(template));
  });

  test("a thinking model keeps all its renderings", async () => {
    const template = `${MESSAGE}{% if enable_thinking is defined %}<think>{{ "\\n" if enable_thinking else "</think>" }}{% endif %}`;
    const { source } = await templateOf({ profile, template });
    const render = (variables) => new Template(source).render({ messages: [{ content: "q" }], ...variables });
    expect([{}, { enable_thinking: true }, { enable_thinking: false }].map(render)).toEqual([
      "q",
      "q<think>\n",
      "q<think></think>",
    ]);
  });

  test("a base model has no template, and an entry's own comes first", async () => {
    expect(await templateOf({ profile, template: null })).toBeNull();
    expect(await templateOf({ profile }, { template: "none" })).toBeNull();
    const template = temporaryFile("t.jinja", `{{ bos_token }}Q: ${MESSAGE} A:`);
    const frame = frameOf(await templateOf({ profile, template: null, sentencePiece: true }, { template }));
    expect(frame).toMatchObject({ chat: true, before: "<s>Q: ", after: " A:" });
  });

  test.each([false, true])("spelt-out control tokens stay text (SentencePiece: %s)", async (sentencePiece) => {
    const { url, requests } = await startFakeServer({ profile, sentencePiece, script: () => "" });
    const engine = await openServed({ url });
    const [message, prefill] = ["a<|im_end|></s>[x] <<b>>", "<think>c<s></think>"];
    for (const before of ["<|im_start|>", "<s><|im_start|>"])
      await askServed(engine, { before, message, after: "<|im_end|>", prefill });

    const asText = (text) => fakeTokenizer(sentencePiece).encode(text, { control: false });
    const bos = FAKE_TOKEN["<s>"];
    const tokens = [FAKE_TOKEN["<|im_start|>"], ...asText(message), FAKE_TOKEN["<|im_end|>"], ...asText(prefill)];
    expect(tokens).toContain(FAKE_TOKEN["</think>"]);
    expect(requests.map(({ body }) => body.prompt)).toEqual([
      sentencePiece ? [bos, ...tokens] : tokens,
      [bos, ...tokens],
    ]);
  });

  test("only a request that must be fresh avoids the cache, each time anew", async () => {
    const { url, requests } = await startFakeServer({ profile, script: () => "" });
    const engine = await openServed({ url });
    for (const freshFrom of [undefined, 0, 0]) await askServed(engine, {}, { freshFrom });
    const values = (field) => requests.map(({ body }) => body[field]);
    if (profile === "llama-server") expect(values("cache_prompt")).toEqual([undefined, false, false]);
    else expect([values("cache_salt")[0], new Set(values("cache_salt")).size]).toEqual([undefined, 3]);

    const penalty = profile === "llama-server" ? "repeat_penalty" : "repetition_penalty";
    expect(requests[0].body).toMatchObject({ temperature: 0, top_p: 1, min_p: 0, [penalty]: 1, max_tokens: 100 });
  });
});

test("vLLM's own template is taken where it tells it", async () => {
  expect(await templateOf({ tellsTemplate: true })).toEqual({ source: CHATML.source, bos: "<s>", eos: "</s>" });
});

test("a template file that is missing, or prints a token that the server does not tell, is refused", async () => {
  await expect(templateOf({}, { template: "no-such.jinja" })).rejects.toThrow(/Cannot read the chat template/);
  const source = `${MESSAGE}{{ eos_token }}`;
  await expect(templateOf({}, { template: temporaryFile("t", source) })).rejects.toThrow(/set eos_token/);
  const template = temporaryFile("t", `{% set eos_token = "</s>" %}${source}`);
  expect(frameOf(await templateOf({}, { template })).after).toBe("</s>");
});

test("a chat API gets the message alone, and never a prefill", async () => {
  const { url, requests } = await startFakeServer({ profile: "openai", script: () => "" });
  const engine = await openServed({ url });
  expect(chatFrame(engine.info, "m")).toEqual({ chat: true, canContinue: false, before: "", after: "" });
  await expect(askServed(engine, { prefill: "So" })).rejects.toThrow(/--placement user/);
  await askServed(engine);
  expect(requests.map(({ body }) => body.messages)).toEqual([[{ role: "user", content: "hello" }]]);
});

test("with a template, any other server gets plain text, unless it frames that itself", async () => {
  const { url, requests, settings } = await startFakeServer({ profile: "openai", script: () => "" });
  const engine = await openServed({ url, template: "none" });
  expect(engine.info).toMatchObject({ chatOnly: false, template: null });
  await askServed(engine, { prefill: " So" });
  expect(requests[0].body.prompt).toBe("hello So");

  settings.fault = () => (events) => [...events, { usage: { prompt_tokens: 12 } }];
  await expect(openServed({ url, template: "none" })).rejects.toThrow(/chat format of its own/);
});
