import { describe, expect, test } from "vitest";
import { PROFILE_NAMES } from "../../../src/engines/http/entry.js";
import { readTrials } from "../../../src/index.js";
import { startFakeServer } from "../../support/fake-server.js";
import { temporaryFolder } from "../../support/folders.js";
import { runScripted, scriptedModel } from "../../support/scripted.js";
import { askServed, openServed, servedModel } from "../../support/served.js";

async function serving(said, settings) {
  const server = await startFakeServer({ script: () => said, ...settings });
  return { ...server, engine: await openServed({ url: server.url }) };
}

describe.each(PROFILE_NAMES)("%s", (profile) => {
  test("an experiment gives the trials that the same model gives in process", async () => {
    const { url } = await startFakeServer({ profile });
    const placement = profile === "openai" ? "user" : "assistant";
    async function trialsOf(model) {
      const out = temporaryFolder();
      await runScripted([model], { out, placement, items: 3 });
      return [...readTrials(out)].map(({ item, arm, reply, outcome, prompt }) => ({
        [`${item} ${arm}`]: [reply, outcome, profile !== "openai" && prompt],
      }));
    }
    const served = await trialsOf(await servedModel({ url }));
    expect(served).toHaveLength(36);
    expect(Object.assign(...served)).toEqual(Object.assign(...(await trialsOf(scriptedModel("tiny")))));
  });

  test("a reply is whole, or truncated at the limit asked for", async () => {
    const { engine } = await serving("<think>é😀</think>", { profile });
    const counts = { promptTokens: 5, replyTokens: 17 };
    expect(await askServed(engine)).toEqual({ status: "complete", reply: "<think>é😀</think>", ...counts });
    expect(await askServed(engine, {}, { maxTokens: 8 })).toMatchObject({ status: "truncated", reply: "<think>é" });
    expect(engine.usage.evaluatedTokens + engine.usage.reusedTokens).toBe(10);
  });

  test("what does not fit the context is skipped", async () => {
    const { engine } = await serving("twenty characters...", { profile, context: 60 });
    const statuses = [];
    for (const length of [30, 50, 59, 70])
      statuses.push((await askServed(engine, { message: "x".repeat(length) })).status);
    expect(statuses).toEqual(["complete", "skipped", "skipped", "skipped"]);
  });

  test("the engine hangs up when the stop rule fires", async () => {
    const { engine, settings, requests } = await serving("one two three", { profile });
    settings.fault = () => (events) => [...events.slice(0, -2), "silence"];
    expect(await askServed(engine, {}, { stop: ["two"] })).toMatchObject({ status: "complete", reply: "one two" });
    await requests[0].closed;
  });
});

test.each([1, 2, 3, 5, 100])("chunks of %i give the same reply, even where patterns race", async (chunkSize) => {
  const { engine } = await serving("so 12\n34 and more # end", { chunkSize });
  const replyWith = async (...stop) => (await askServed(engine, {}, { stop })).reply;
  expect(await replyWith("12(?=\\n)(?!\\n\\d)")).toBe("so 12");
  expect(await replyWith("so(?=[^#]*#)", "and")).toBe("so 12\n34 and");
  expect(await replyWith("en")).toBe("so 12\n34 and more # en");
});

test.each(["reasoning", "reasoning_content"])("thinking sent apart as %s is put back", async (field) => {
  const { engine } = await serving({ [field]: "let me see", content: "42" }, { profile: "openai" });
  expect((await askServed(engine)).reply).toBe("<think>let me see</think>42");
  expect(await askServed(engine, {}, { maxTokens: 6 })).toMatchObject({ status: "truncated", reply: "<think>let me" });
});

test("an end token that llama-server shows is no part of the reply", async () => {
  const { engine } = await serving("a<|im_start|>b<|im_end|>", { profile: "llama-server" });
  expect((await askServed(engine)).reply).toBe("a<|im_start|>b");
});

test("a reply cut by the server's own limit is not the model's", async () => {
  const { engine } = await serving("one two three", { replyLimit: 4 });
  expect(await askServed(engine)).toMatchObject({ status: "failed", reason: expect.stringMatching(/only 4 tokens/) });
});

test.each(["vllm", "llama-server", "sglang"])("%s: a changed prompt is seen even on hanging up", async (profile) => {
  const { engine, settings } = await serving("one two three", { profile });
  const oneMore = (event) => JSON.parse(JSON.stringify(event).replace(/(prompt_tokens":)5|(prompt_n":)4/, "$1$26"));
  settings.fault = () => (events) => events.map(oneMore);
  await expect(askServed(engine, {}, { stop: ["one"] })).rejects.toThrow(/sent 5 prompt tokens and counted [67]/);
});

test("a prompt that a chat API has plainly cut is skipped", async () => {
  const { engine, settings } = await serving("hi", { profile: "openai" });
  settings.fault = () => (events) => [...events, { usage: { prompt_tokens: 50 } }];
  expect(await askServed(engine, { message: "word ".repeat(400) })).toMatchObject({ status: "skipped" });
});
